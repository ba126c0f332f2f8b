"""Shows the progress of a long task, such as solving a game. A quick task shows nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

BAR_AFTER = 2.0
LINE_EVERY = 10.0
TIME_BUDGET_SECONDS = 60.0
"""An audit or a match is made smaller if a slow agent would need more time than this."""


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def counting(
    task: str, total: int | None = None, unit: str = "positions"
) -> Iterator[Callable[[int], object]]:
    """Yields a function that advances a progress bar, or prints lines if not on a terminal."""
    stream = sys.stderr  # Saved now, as stderr is redirected while a user's agent runs.
    if stream.isatty():
        style = {"unit": f" {unit}", "unit_scale": True, "dynamic_ncols": True}
        with tqdm(desc=task, total=total, delay=BAR_AFTER, leave=False, **style) as bar:  # type: ignore[call-overload]
            yield bar.update
        return
    done, due = 0, time.monotonic() + LINE_EVERY

    def add(count: int) -> None:
        nonlocal done, due
        done += count
        if time.monotonic() >= due and done != total:
            due = time.monotonic() + LINE_EVERY
            so_far = f"{done / total:.0%}" if total else f"{done:,} {unit}"
            print(f"{task}: {so_far}", file=stream, flush=True)

    yield add
