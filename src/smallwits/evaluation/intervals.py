"""Estimates with 95% confidence intervals."""

from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2%} ({self.low:.2%} to {self.high:.2%})"

    def within(self, least: float, most: float) -> "Estimate":
        """The same estimate, with its interval clipped to a range."""
        return Estimate(self.value, max(self.low, least), min(self.high, most))

    def metrics(self, tag: str) -> dict[str, float]:
        return {tag: self.value, f"{tag}_low": self.low, f"{tag}_high": self.high}


def wilson(successes: int, trials: int) -> Estimate:
    """A proportion, with Wilson's score interval."""
    from scipy.stats import binomtest  # Slow to import, and most runs need no interval.

    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return Estimate(successes / trials, float(low), float(high))


def mean_interval(samples: Sequence[float], level: float = 0.95) -> Estimate:
    """Student's interval for the mean of at least two samples."""
    from scipy.special import stdtrit

    mean, count = fmean(samples), len(samples)
    margin = float(stdtrit(count - 1, (1 + level) / 2)) * stdev(samples) / count**0.5
    return Estimate(mean, mean - margin, mean + margin)
