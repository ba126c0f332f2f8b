"""Timing functions, and the row of the results table, shared by all the benchmarks."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil

from smallwits.core.learner import Learner

ROOT = Path(__file__).parents[1]
COSTS = ("s", "MB")


class Comparison(NamedTuple):
    what: str
    ours: float
    peer: str
    theirs: float
    unit: str

    @property
    def ratio(self) -> float:
        """Above 1 if smallwits did better, whether the unit is a rate or a cost."""
        return self.theirs / self.ours if self.unit in COSTS else self.ours / self.theirs

    def __str__(self) -> str:
        ours, theirs, ratio = map(_figure, (self.ours, self.theirs, self.ratio))
        return f"| {self.what} | {ours} {self.unit} | {self.peer} | {theirs} | {ratio} |"


def advance(learner: Learner[Any], units: int) -> None:
    target = learner.progress + units
    while learner.progress < target:
        learner.step(target - learner.progress)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def memory_samples() -> Iterator[list[int]]:
    """The bytes that this process holds, every 20 ms during the block."""
    done, sizes = threading.Event(), [psutil.Process().memory_info().rss]

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(psutil.Process().memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()


def rate(work: Callable[[int], object], count: int) -> float:
    """Units of work per second: the median of three timings, after a warm-up that compiles."""
    work(max(count // 10, 2))
    return count / sorted(seconds(lambda: work(count)) for _ in range(3))[1]


def rates_in_turn(*sides: tuple[Callable[[int], object], int]) -> list[float]:
    """The median rate of each (work, count) over nine timings, after a warm-up.

    The sides are timed alternately, so that a change in the machine's speed affects them equally.
    """
    rounds = [[count / seconds(partial(work, count)) for work, count in sides] for _ in range(10)]
    return [median(side) for side in zip(*rounds[1:], strict=True)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def command(name: str, *arguments: str) -> tuple[float, float]:
    """Runs a command, and returns its seconds and its peak megabytes, start-up included."""
    started = time.perf_counter()
    process = psutil.Popen(
        [sys.executable, "-m", f"src.{name}", *arguments], cwd=ROOT, stdout=subprocess.DEVNULL
    )
    peak = 0
    # Poll the memory, because the peak that the OS records for a child starts at its parent's size.
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"error: {name} {' '.join(arguments)} failed")
    return time.perf_counter() - started, peak / 1e6


def in_a_new_process(work: Callable[..., Any], *arguments: object) -> Any:
    """Nothing that this process has cached helps it, or counts towards its memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()
