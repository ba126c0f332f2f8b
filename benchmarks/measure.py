"""What the benchmarks share."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from smallwits.cli.config import compose
from smallwits.cli.train import recipe_of
from smallwits.learners import Learner
from smallwits.training.assembly import assemble


class Comparison(NamedTuple):
    what: str
    ours: float
    peer: str
    theirs: float
    unit: str

    def __str__(self) -> str:
        ours, theirs, ratio = map(_figure, (self.ours, self.theirs, self.ours / self.theirs))
        return f"| {self.what} | {ours} {self.unit} | {self.peer} | {theirs} | {ratio} |"


def learner_for(*overrides: str) -> Learner[Any]:
    """The learner that `train` would build, without the trainer around it."""
    return assemble(recipe_of(compose("train", overrides))).learner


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


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
