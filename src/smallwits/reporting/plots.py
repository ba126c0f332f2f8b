"""Draws a report's two plots: the learning curves, and the metrics' final values."""

import re
from collections.abc import Sequence
from itertools import cycle
from math import nan
from pathlib import Path
from statistics import fmean
from textwrap import fill
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from smallwits.evaluation.intervals import Estimate
from smallwits.reporting.axes import fit_axis
from smallwits.reporting.labels import Labels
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


class Curve(NamedTuple):
    """One setting's curve, at the steps that all its seeds share."""

    across: Sequence[float]
    """The games, epochs or seconds at each step."""
    points: list[Estimate]
    singles: list[float]
    """Every run's value at every step."""
    has_gaps: bool


def plot_curves(
    groups: Sequence[Group], tag: str, by_seconds: bool, labels: Labels, paths: Sequence[Path]
) -> None:
    """Plots each setting's mean with its 95% band."""
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(8, min(4 + 0.1 * len(groups), 100)), layout="constrained")
        axes, units, curves = figure.subplots(), set(), []
        for group, colour, dashes in zip(groups, cycle(COLOURS), cycle(DASHES)):
            if curve := _curve(group, tag, by_seconds):
                _draw_curve(axes, curve, labels.row(group), colour, dashes)
                units.add("games" if "train/games" in group.runs[0].metrics else "epochs")
                curves.append(curve)
        points = [point for curve in curves for point in curve.points]
        scale = fit_axis(
            axes,
            "y",
            means=[point.value for point in points],
            values=[value for curve in curves for value in curve.singles],
            bands=[end for point in points for end in (point.low, point.high)],
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=not by_seconds, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:,g}" if by_seconds else EngFormatter(sep=""))
        unit = "seconds of training" if by_seconds else " or ".join(sorted(units))
        axes.set(xlabel=unit, ylabel=_axis_label(tag, labels) + scale)
        axes.set_title("Mean over seeds, with a 95% band", loc="left")
        # Given no names, the legend would skip a label that starts with an underscore.
        names = [str(line.get_label()) for line in axes.lines]
        figure.legend(axes.lines, names, loc="outside lower center", ncols=2, frameon=False)
        _save(figure, paths)


def plot_finals(
    groups: Sequence[Group], tags: Sequence[str], labels: Labels, paths: Sequence[Path]
) -> None:
    """Plots a panel for each metric, with each setting's mean, interval and individual runs."""
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        size = 2.6 + 2.2 * len(tags), min(1 + 0.3 * len(groups), 100)
        figure = Figure(figsize=size, layout="constrained")
        panels = figure.subplots(1, len(tags), sharey=True, squeeze=False)[0]
        for axes, tag in zip(panels, tags, strict=True):
            for row, group in enumerate(groups):
                _draw_final(axes, row, group, tag)
            means = [found.estimate.value for group in groups if (found := group.summary(tag))]
            drawn = [value for line in axes.lines for value in line.get_xdata()]
            scale = fit_axis(axes, "x", means, values=drawn)
            axes.set_xlabel(fill(_axis_label(tag, labels) + scale, 26))
        panels[0].set_yticks(range(len(groups)), [labels.row(group) for group in groups])
        panels[0].set_ylim(len(groups) - 0.5, -0.5)
        _save(figure, paths)


def _curve(group: Group, tag: str, by_seconds: bool) -> Curve | None:
    histories = [run.curves for run in group.runs if run.curves]
    runs = [curves[tag] for curves in map(established_curves, histories) if tag in curves]
    steps = sorted(set.intersection(*map(set, runs))) if runs else []
    clocks = [history.get(SECONDS, {}) for history in histories]
    steps = [s for s in steps if not by_seconds or all(s in clock for clock in clocks)]
    if not steps:
        return None
    by_step = [[run[step] for run in runs] for step in steps]
    return Curve(
        across=[fmean(clock[s] for clock in clocks) for s in steps] if by_seconds else steps,
        points=[_point(group, tag, figures) for figures in by_step],
        singles=[value for figures in by_step for value in figures if value is not None],
        has_gaps=any(None in run.values() for run in runs),
    )


def _point(group: Group, tag: str, figures: Sequence[float | None]) -> Estimate:
    """The mean over seeds at one step. It is NaN, a gap in the curve, if any value is unknown."""
    values = [figure for figure in figures if figure is not None]
    return group.estimate(tag, values) if len(values) == len(figures) else Estimate(nan, nan, nan)


def _draw_curve(axes: Axes, curve: Curve, name: str, colour: str, dashes: str) -> None:
    across, (mean, low, high) = np.array(curve.across), np.array(curve.points).T
    label = f"{name} (no line where {NOT_ESTABLISHED})" if curve.has_gaps else name
    marker = "o" if len(across) < 8 else None
    axes.plot(across, mean, dashes, color=colour, marker=marker, label=label)
    axes.fill_between(across, low, high, color=colour, alpha=0.18, linewidth=0)
    # A step has no interval if its seeds agree. A band cannot be drawn for a single step between
    # two such steps, so draw a bar there.
    known = np.pad(~np.isnan(low), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    axes.vlines(across[alone], low[alone], high[alone], colour, alpha=0.18, linewidth=4)


def _draw_final(axes: Axes, row: int, group: Group, tag: str) -> None:
    if (found := group.summary(tag)) is None:
        return
    if not found.is_established:
        across_the_panel = axes.get_yaxis_transform()
        axes.text(0.5, row, NOT_ESTABLISHED, ha="center", va="center", transform=across_the_panel)
        return
    mean, low, high = found.estimate
    if not found.is_share:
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


def _axis_label(tag: str, labels: Labels) -> str:
    if tag in labels.names:
        return labels.names[tag]
    kind, _, name = tag.partition("/")
    words = NAMES.get(name, name.replace("_", " "))
    words = re.sub(r"(?: as)? ([xo])$", lambda seat: f" as {seat[1].upper()}", words)
    return KINDS[kind].format(words) if kind in KINDS else tag


def _save(figure: Figure, paths: Sequence[Path]) -> None:
    for path in paths:
        figure.savefig(path)
