"""95% intervals."""

from typing import NamedTuple


class Share(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2%} ({self.low:.2%} to {self.high:.2%})"

    def metrics(self, tag: str) -> dict[str, float]:
        return {tag: self.value, f"{tag}_low": self.low, f"{tag}_high": self.high}


def wilson(successes: int, trials: int) -> Share:
    from scipy.stats import binomtest  # Slow to import, and most runs need no interval.

    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return Share(successes / trials, float(low), float(high))
