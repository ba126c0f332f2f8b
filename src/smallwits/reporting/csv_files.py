"""A report's CSV files. They are for programs, so they have the real keys and not the labels."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import nan
from typing import TypeAlias

from smallwits.reporting.comparison import Difference
from smallwits.reporting.effects import Effect
from smallwits.reporting.spreadsheet import Cell, csv_bytes
from smallwits.reporting.summary import Group, all_metrics
from smallwits.reporting.verdicts import NOT_ESTABLISHED

Rows: TypeAlias = Iterator[list[Cell]]
RESULT_COLUMNS = "figure", "seeds", "mean", "low", "high", "verdict"


def csv_files(
    groups: Sequence[Group],
    tags: Sequence[str],
    differences: Sequence[Difference],
    effects: Sequence[Effect],
) -> dict[str, bytes]:
    """Maps each file's name to its contents. Every metric is included, starting with `tags`."""
    every_tag = list(dict.fromkeys([*tags, *all_metrics(groups)]))
    return {
        "table.csv": csv_bytes(_means(groups, every_tag)),
        "seeds.csv": csv_bytes(_seeds(groups, every_tag)),
        "differences.csv": csv_bytes(_differences(groups, differences)),
        "effects.csv": csv_bytes(_effects(effects)),
    }


def _means(groups: Sequence[Group], tags: Sequence[str]) -> Rows:
    yield [*groups[0].settings, "figure", "runs", "mean", "low", "high"]
    for tag, group in product(tags, groups):
        if summary := group.summary(tag):
            mean, low, high = summary.estimate
            # Some runs never reached the goal, so only the lower end is known.
            if summary.never:
                mean, high = nan, nan
            figure = mean if summary.is_established else NOT_ESTABLISHED
            yield [*group.settings.values(), tag, summary.runs, figure, low, high]


def _seeds(groups: Sequence[Group], tags: Sequence[str]) -> Rows:
    yield [*groups[0].settings, "seed", *tags]
    for group in groups:
        for run in group.runs:
            figures = (run.metrics.get(tag, nan) for tag in tags)
            cells = (NOT_ESTABLISHED if figure is None else figure for figure in figures)
            yield [*group.settings.values(), run.seed, *cells]


def _differences(groups: Sequence[Group], differences: Sequence[Difference]) -> Rows:
    yield [*groups[0].settings, "baseline", *RESULT_COLUMNS]
    for found in differences:
        group, baseline = found.contrast.both_sides
        yield [*group.settings.values(), baseline.label, *_result(found)]


def _effects(effects: Sequence[Effect]) -> Rows:
    yield ["factor", "level", "first_level", *RESULT_COLUMNS]
    for factor, level, first, found in effects:
        yield [factor, level, first, *_result(found)]


def _result(found: Difference) -> list[Cell]:
    return [found.contrast.tag, len(found.gaps), *found.estimate, found.verdict]
