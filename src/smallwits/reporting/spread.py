"""Tells a real spread between runs from floating-point rounding."""

from collections.abc import Sequence
from math import nan
from statistics import fmean

from smallwits.evaluation.intervals import Estimate, mean_interval

RELATIVE_ROUNDING = 1e-6
"""A few steps of a 32-bit float, which a metric may have passed through."""
ROUNDING_NEAR_ZERO = 1e-12


def rounding_error(values: Sequence[float]) -> float:
    """How far apart rounding alone may put figures of this size. Whole numbers are exact."""
    if all(value % 1 == 0 for value in values):
        return 0
    return max(ROUNDING_NEAR_ZERO, RELATIVE_ROUNDING * max(map(abs, values)))


def agree(values: Sequence[float]) -> bool:
    return max(values) - min(values) <= rounding_error(values)


def mean_within(values: Sequence[float], least: float, most: float) -> Estimate:
    """The mean, with Student's interval cut off at those ends. Values that agree have none.

    An interval of no width would claim that no other seed can differ.
    """
    if agree(values):
        return Estimate(fmean(values), nan, nan)
    return mean_interval(values).within(least, most)
