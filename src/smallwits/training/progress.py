"""Shows training's progress: a bar on a terminal, and up to ten plain lines anywhere else."""

import sys

from tqdm import tqdm

from smallwits.core.metrics import Metrics

PLAIN_LINES = 10
PACE_SECONDS, LONG_SECONDS = 5, 120
"""Once it has trained for 5 seconds, a run that will need over 120 more says so."""


class Progress:
    def __init__(self, done: int, budget: int, unit: str) -> None:
        self.budget, self.unit = budget, unit
        self.lines_due = done * PLAIN_LINES // budget
        self.left, self.timed_units, self.timed_seconds = budget - done, 0, 0.0
        self.has_estimated = False
        self.bar = tqdm(
            initial=done,
            total=budget,
            unit=f" {unit}",
            unit_scale=budget >= 10_000,
            file=sys.stdout,
            disable=not sys.stdout.isatty(),
            dynamic_ncols=True,
            bar_format="{percentage:3.0f}%|{bar}| {n_fmt}{unit}, {remaining} left{postfix}",
        )

    def advance(self, units: int, seconds: float) -> None:
        self.bar.update(units)
        self.left -= units
        self.timed_units += units
        self.timed_seconds += seconds
        needed = self.left * self.timed_seconds / self.timed_units
        if self.timed_seconds > PACE_SECONDS and needed > LONG_SECONDS and not self.has_estimated:
            self.has_estimated = True
            time = f"{needed / 60:.0f} minutes" if needed < 7200 else f"{needed / 3600:,.0f} hours"
            self.bar.write(f"At this pace it needs about {time} more. Ctrl-C stops and saves.")
            sys.stdout.flush()

    def show(self, done: int, metrics: Metrics) -> None:
        text = ", ".join(
            f"{tag.rpartition('/')[2]} {value:{',' if isinstance(value, int) else '.4g'}}"
            for tag, value in metrics.items()
        )
        if not self.bar.disable:
            self.bar.set_postfix_str(text)
        elif (due := done * PLAIN_LINES // self.budget) > self.lines_due:
            self.lines_due = due
            print(f"{done:>{len(f'{self.budget:,}')},} {self.unit}: {text}", flush=True)

    def close(self) -> None:
        self.bar.close()
