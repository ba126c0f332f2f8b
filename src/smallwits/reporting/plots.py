"""Draws a report's two plots: the learning curves, and the metrics' final values."""

import re
from collections.abc import Sequence
from itertools import cycle
from math import isnan, nan
from pathlib import Path
from statistics import fmean
from textwrap import fill

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from smallwits.evaluation.intervals import Estimate
from smallwits.reporting.summary import Group
from smallwits.reporting.verdicts import NOT_ESTABLISHED, established_curves
from smallwits.training.history import SECONDS

STYLE = {
    # Labels come from the user's settings, so a $ in one must not start a formula.
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.3,
    "font.size": 9,
    "savefig.dpi": 110,
    # Keep labels as text in an SVG, so that they can be searched and edited.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"]
DASHES = ["-", "--", ":", "-."]
NAMES = {
    "nash_conv": "NashConv",
    "net": "points a game",
    "alone": "no search",
    "no_losing_lines": "free of losing lines",
}
KINDS = {
    "audit": "{}",
    "first": "games or epochs until {}",
    "seconds": "seconds until {}",
    "ever": "ever {}",
    "lapses": "share of later audits not {}",
    "versus_random": "{} against a random player",
    "positions": "share of mistakes, {}",
    "train": "training {}",
    "cv": "cross-validated {}",
    "match": "{} in the match",
}
"""The template for an axis label, by the part of the tag before the slash."""


def plot_curves(groups: Sequence[Group], tag: str, by_seconds: bool, paths: Sequence[Path]) -> None:
    """Plots each setting's mean with its 95% band, at the steps that all its seeds share."""
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(8, min(4 + 0.1 * len(groups), 100)), layout="constrained")
        axes, units, means, scale = figure.subplots(), set(), [], ""
        for group, colour, dashes in zip(groups, cycle(COLOURS), cycle(DASHES)):
            histories = (established_curves(run.curves) for run in group.runs if run.curves)
            curves = [history[tag] for history in histories if tag in history]
            steps = sorted(set.intersection(*map(set, curves))) if curves else []
            clocks = [run.curves.get(SECONDS, {}) for run in group.runs if run.curves]
            steps = [s for s in steps if not by_seconds or all(s in clock for clock in clocks)]
            if steps:
                across = [fmean(c[s] for c in clocks) for s in steps] if by_seconds else steps
                points = [_point(group, tag, [c[s] for c in curves]) for s in steps]
                mean, low, high = np.array(points).T
                gaps = any(None in curve.values() for curve in curves)
                label = f"{group.label} (no line where {NOT_ESTABLISHED})" if gaps else group.label
                marker = "o" if len(steps) < 8 else None
                axes.plot(across, mean, dashes, color=colour, marker=marker, label=label)
                _draw_band(axes, across, low, high, colour)
                units.add("games" if "train/games" in group.runs[0].metrics else "epochs")
                means += [value for value in mean if not isnan(value)]
        # A large count, such as mistakes, falls towards 0, where a linear axis would hide it.
        if min(means, default=0) >= 0 and max(means, default=0) > 100:
            axes.set_yscale("symlog", linthresh=10)
            axes.set_ylim(bottom=0)
            scale = " (logarithmic above 10)"
            axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=not by_seconds, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:,g}" if by_seconds else EngFormatter(sep=""))
        unit = "seconds of training" if by_seconds else " or ".join(sorted(units))
        axes.set(xlabel=unit, ylabel=_label(tag) + scale)
        axes.set_title("Mean over seeds, with a 95% band", loc="left")
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        _save(figure, paths)


def plot_finals(groups: Sequence[Group], tags: Sequence[str], paths: Sequence[Path]) -> None:
    """Plots a panel for each metric, with each setting's mean, interval and individual runs."""
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        size = 2.6 + 2.2 * len(tags), min(1 + 0.3 * len(groups), 100)
        figure = Figure(figsize=size, layout="constrained")
        panels = figure.subplots(1, len(tags), sharey=True, squeeze=False)[0]
        for axes, tag in zip(panels, tags, strict=True):
            for row, group in enumerate(groups):
                _draw_final(axes, row, group, tag)
            axes.xaxis.set_major_locator(MaxNLocator(3))
            if not axes.lines:
                axes.set_xticks([])
            if axes.get_xlim()[1] >= 10_000:
                axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.set_xlabel(fill(_label(tag), 26))
        panels[0].set_yticks(range(len(groups)), [group.label for group in groups])
        panels[0].set_ylim(len(groups) - 0.5, -0.5)
        _save(figure, paths)


def _point(group: Group, tag: str, figures: Sequence[float | None]) -> Estimate:
    """The mean over seeds at one step. It is NaN, a gap in the curve, if any value is unknown."""
    values = [figure for figure in figures if figure is not None]
    return group.estimate(tag, values) if len(values) == len(figures) else Estimate(nan, nan, nan)


def _draw_band(
    axes: Axes,
    across: Sequence[float],
    low: NDArray[np.float64],
    high: NDArray[np.float64],
    colour: str,
) -> None:
    axes.fill_between(across, low, high, color=colour, alpha=0.18, linewidth=0)
    # A step has no interval if its seeds agree. A band cannot be drawn for a single step between
    # two such steps, so draw a bar there.
    known = np.pad(~np.isnan(low), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    axes.vlines(np.array(across)[alone], low[alone], high[alone], colour, alpha=0.18, linewidth=4)


def _draw_final(axes: Axes, row: int, group: Group, tag: str) -> None:
    if (found := group.summary(tag)) is None:
        return
    if not found.is_established:
        across_the_panel = axes.get_yaxis_transform()
        axes.text(0.5, row, NOT_ESTABLISHED, ha="center", va="center", transform=across_the_panel)
        return
    mean, low, high = found.estimate
    if found.is_share:
        axes.set_xlim(-0.05, 1.05)
    else:
        singles = [*group.values(tag).values()]
        axes.plot(singles, [row] * len(singles), "|", color="#999999")
    axes.plot([low, high], [row, row], color=COLOURS[0], linewidth=2)
    axes.plot(mean, row, ">" if found.never else "o", color=COLOURS[0])
    counts = {"never": found.never, NOT_ESTABLISHED: found.unknown}
    note = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    if found.is_share and found.runs == 1:
        note = "yes" if mean else "no"
    if note:
        axes.annotate(note, (mean, row), (0, 5), textcoords="offset points", ha="center", size=7)


def _label(tag: str) -> str:
    kind, _, name = tag.partition("/")
    words = NAMES.get(name, name.replace("_", " "))
    words = re.sub(r"(?: as)? ([xo])$", lambda seat: f" as {seat[1].upper()}", words)
    return KINDS[kind].format(words) if kind in KINDS else tag


def _save(figure: Figure, paths: Sequence[Path]) -> None:
    for path in paths:
        figure.savefig(path)
