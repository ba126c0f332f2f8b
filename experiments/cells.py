"""Formats the tables of the studies that write their own."""

from collections.abc import Sequence
from math import inf, isnan

from smallwits.reporting.spread import mean_within


def mean_cell(
    values: Sequence[float], decimals: int, ends: tuple[float, float] = (-inf, inf), unit: str = ""
) -> str:
    """The mean and its 95% interval, with extra decimals if its ends would look equal."""
    mean, low, high = mean_within(values, *ends)
    while round(low, decimals) == round(high, decimals):
        decimals += 1
    texts = [f"{figure:,.{decimals}f}{unit}" for figure in (mean, low, high)]
    return f"{texts[0]} in all {len(values)}" if isnan(low) else "{} ({} to {})".format(*texts)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its heading."""
    lines = rows[0], ["---"] * len(rows[0]), *rows[1:]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
