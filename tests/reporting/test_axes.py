"""Where made-up data lands in the plots: 0 is one edge of the panel, and 1 the other."""

from pathlib import Path

import numpy as np
import pytest

from smallwits.reporting import plots
from smallwits.reporting.collect import FinishedRun
from smallwits.reporting.labels import Labels
from smallwits.reporting.summary import group_runs

MISTAKES = "audit/mistakes"


@pytest.fixture(params=["curves", "finals"])
def plotted(request, drawn):
    """The axis of values, given each setting's seeds."""

    def plot(*settings):
        groups = group_runs(
            [
                FinishedRun(Path(), seed, {"k": str(k)}, {MISTAKES: n}, {MISTAKES: {1: n}}, {})
                for k, seeds in enumerate(settings)
                for seed, n in enumerate(seeds)
            ]
        )
        if request.param == "curves":
            plots.plot_curves(groups, MISTAKES, False, Labels(), [])
            return drawn[-1].axes[0].yaxis
        plots.plot_finals(groups, [MISTAKES], Labels(), [])
        return drawn[-1].axes[0].xaxis

    return plot


def places(axis, *values):
    ends = axis.get_view_interval()
    low, high, *scaled = axis.get_transform().transform(np.array([*ends, *values], float))
    return (np.array(scaled) - low) / (high - low)


def ticks(axis):
    low, high = axis.get_view_interval()
    shown = [tick for tick in axis.get_majorticklocs() if low <= tick <= high]
    return axis.get_major_formatter().format_ticks(shown)


@pytest.mark.parametrize(
    ("least", "most"), [(900, 1500), (150, 3000), (5_000_000, 5_000_040), (0.97, 0.98), (-300, 900)]
)
def test_the_data_fill_the_axis_and_its_ticks_can_be_told_apart(plotted, least, most):
    axis = plotted([least], [most])
    low, high = places(axis, least, most)
    assert 0 < low < 0.1
    assert 0.9 < high < 1
    assert len(set(ticks(axis))) == len(ticks(axis)) >= 2


def test_a_count_that_falls_to_0_stays_readable(plotted):
    axis = plotted([0], [5], [40], [2000])
    assert min(np.diff([0, *places(axis, 0, 5, 40, 2000)])) > 0.04
    assert ticks(axis)[0] == "0"
    assert "logarithmic" in axis.get_label_text()


def test_a_value_that_never_varies_is_the_only_tick(plotted):
    assert ticks(plotted([0, 0], [0, 0])) == ["0"]


@pytest.mark.parametrize("plotted", ["curves"], indirect=True)
def test_the_wide_band_of_two_seeds_does_not_flatten_the_curves(plotted):
    low, high = places(plotted([900, 1400], [1000, 1500]), 900, 1500)
    assert 0 < low < 0.3
    assert 0.7 < high < 1


@pytest.mark.parametrize("plotted", ["finals"], indirect=True)
def test_a_final_interval_is_shown_whole(plotted):
    assert places(plotted([900, 1400]), 1150 + 12.7 * 250) < 1
