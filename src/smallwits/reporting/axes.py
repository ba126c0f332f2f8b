"""Fits a plot's axis to its data: the scale, the limits and the ticks."""

from collections.abc import Sequence
from math import ceil, isfinite, log10
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from smallwits.reporting.spread import agree

LINEAR_UP_TO = 10
"""A logarithmic axis is linear up to here, so that it can show 0."""
MARGIN = 0.05
ROOM_FOR_BANDS = 0.5
"""How far an axis reaches past the runs' values to show a band, as a share of their range."""
MOST_TICKS = {"x": 4, "y": 10}


def fit_axis(
    axes: Axes,
    name: Literal["x", "y"],
    means: Sequence[float],
    values: Sequence[float],
    bands: Sequence[float] = (),
) -> str:
    """Shows all the `values`, and the ends of the `bands` that lie near them.

    The `means` decide the scale. Returns the words that the axis's label needs about that scale.
    """
    axis = axes.xaxis if name == "x" else axes.yaxis
    means, values, bands = ([*filter(isfinite, data)] for data in (means, values, bands))
    axis.set_major_formatter("{x:,.10g}")
    if not values or agree([*values, *bands]):
        axis.set_ticks(values[:1])  # Other ticks could be impossible, such as -0.05 mistakes.
        return ""

    if is_logarithmic := _needs_logarithm(means):
        set_scale = axes.set_xscale if name == "x" else axes.set_yscale
        set_scale("symlog", linthresh=LINEAR_UP_TO)
    scale = axis.get_transform()
    ends = _limits(
        *(scale.transform(np.array(data, float)) for data in (values, [*values, *bands]))
    )
    low, high = scale.inverted().transform(np.array(ends))
    axes.set(**{f"{name}lim": (low, high)})

    if is_logarithmic:
        axis.set_ticks(_logarithmic_ticks(low, high, MOST_TICKS[name]))
        axis.set_ticks([], minor=True)
    else:
        axis.set_major_locator(MaxNLocator(MOST_TICKS[name], steps=[1, 2, 5, 10]))
    # 1.5M is shorter, but on a narrow range every tick would be rounded to the same.
    axis.set_major_formatter(EngFormatter(sep="") if high - low >= 10_000 else "{x:,.10g}")
    if not is_logarithmic:
        return ""
    return f" (logarithmic above {LINEAR_UP_TO})" if low < LINEAR_UP_TO else " (logarithmic)"


def _needs_logarithm(means: Sequence[float]) -> bool:
    """Whether a large count, such as mistakes, falls so far that a linear axis would hide it."""
    least, most = min(means, default=0), max(means, default=0)
    return least >= 0 and most > 10 * max(least, LINEAR_UP_TO)


def _limits(values: np.ndarray, with_bands: np.ndarray) -> tuple[float, float]:
    # With two or three seeds a band can be so wide that showing all of it would flatten the curves.
    room = ROOM_FOR_BANDS * np.ptp(values) or np.inf
    low = max(with_bands.min(), values.min() - room)
    high = min(with_bands.max(), values.max() + room)
    margin = MARGIN * (high - low)
    return low - margin, high + margin


def _logarithmic_ticks(low: float, high: float, most: int) -> list[int]:
    """The densest round ticks that fit, or else every few powers of ten."""
    powers = [10**power for power in range(1, ceil(log10(high)) + 1)]
    for multiples in ((1, 2, 5), (1, 3), (1,)):
        every = [0, *(multiple * power for power in powers for multiple in multiples)]
        if len(ticks := [tick for tick in every if low <= tick <= high]) <= most:
            return ticks
    return ticks[:: ceil(len(ticks) / most)]
