"""Distinguishes real variation between runs from floating-point rounding."""

from collections.abc import Sequence
from math import nan
from statistics import fmean

from smallwits.evaluation.intervals import Estimate, mean_interval

RELATIVE_ROUNDING = 1e-6
"""A few units in the last place of a float32, in which a metric may have been stored."""
ROUNDING_NEAR_ZERO = 1e-12


def rounding_error(values: Sequence[float]) -> float:
    """The largest gap that rounding alone could put between these values. Integers are exact."""
    if all(value % 1 == 0 for value in values):
        return 0
    return max(ROUNDING_NEAR_ZERO, RELATIVE_ROUNDING * max(map(abs, values)))


def agree(values: Sequence[float]) -> bool:
    return max(values) - min(values) <= rounding_error(values)


def mean_within(values: Sequence[float], least: float, most: float) -> Estimate:
    """The mean, with its 95% t-interval clipped to [least, most].

    If all the values agree, the interval is NaN. One of zero width would wrongly claim that no
    other seed could give another value.
    """
    if agree(values):
        return Estimate(fmean(values), nan, nan)
    return mean_interval(values).within(least, most)
