"""What the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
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
        """Above 1 where ours is better."""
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


def rate(work: Callable[[int], object], count: int) -> float:
    """Units a second: the median of three timings, after a warm-up that compiles."""
    work(max(count // 10, 2))
    return count / sorted(seconds(lambda: work(count)) for _ in range(3))[1]


def rates_in_turn(*sides: tuple[Callable[[int], object], int]) -> list[float]:
    """As `rate` for each (work, count). They take turns, so that drift falls on all alike."""
    rounds = [[count / seconds(partial(work, count)) for work, count in sides] for _ in range(10)]
    return [median(side) for side in zip(*rounds[1:], strict=True)]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def command(name: str, *arguments: str) -> tuple[float, float]:
    """A whole command's seconds and peak megabytes, start-up included."""
    started = time.perf_counter()
    process = psutil.Popen(
        [sys.executable, "-m", f"src.{name}", *arguments], cwd=ROOT, stdout=subprocess.DEVNULL
    )
    peak = 0
    while process.poll() is None:  # The system's own peak would start from this process's size.
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"error: {name} {' '.join(arguments)} failed")
    return time.perf_counter() - started, peak / 1e6
