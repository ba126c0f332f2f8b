"""A mean over seeds, as a cell of a study's own table."""

from collections.abc import Sequence
from math import inf, isnan

from smallwits.reporting.spread import mean_within


def mean_cell(
    values: Sequence[float], decimals: int, ends: tuple[float, float] = (-inf, inf), unit: str = ""
) -> str:
    """With its 95% interval, to as many more decimals as it takes to tell the ends apart."""
    mean, low, high = mean_within(values, *ends)
    while round(low, decimals) == round(high, decimals):
        decimals += 1
    texts = [f"{figure:,.{decimals}f}{unit}" for figure in (mean, low, high)]
    return f"{texts[0]} in all {len(values)}" if isnan(low) else "{} ({} to {})".format(*texts)
