"""Learning-rate schedules. They go by the share of the run's budget that has been spent."""

from dataclasses import dataclass
from math import cos, pi
from typing import Annotated

from pydantic import Field


@dataclass(frozen=True)
class Schedule:
    """Raises the rate from 0 over the first `warmup` of the budget, and then holds it constant."""

    run_budget: int
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0

    def decay(self, share: float) -> float:
        """The factor on `optimizer.lr`, as `share` goes from 0 to 1 after the warm-up."""
        return 1.0

    def is_constant(self) -> bool:
        return type(self) is Schedule and not self.warmup

    def factor(self, start: int, stop: int) -> float:
        """The factor for the games or epochs from `start` to `stop`: the one at their middle."""
        share = min((start + min(stop, self.run_budget)) / 2 / self.run_budget, 1)
        if share < self.warmup:
            return share / self.warmup
        return self.decay((share - self.warmup) / (1 - self.warmup))


class Cosine(Schedule):
    def decay(self, share: float) -> float:
        return (1 + cos(pi * share)) / 2


class Linear(Schedule):
    def decay(self, share: float) -> float:
        return 1 - share
