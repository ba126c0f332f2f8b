"""What a report's tables say: their captions and rows, whatever the format."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from smallwits.reporting.cells import difference_cell, mean_cell
from smallwits.reporting.comparison import FEWEST_SEEDS, Difference
from smallwits.reporting.effects import Effect
from smallwits.reporting.labels import Labels
from smallwits.reporting.summary import ABSENT, Group, baseline, varied_keys

NOTES_HEADING = "Not counted, or not in full:"
RESULT_COLUMNS = "metric", "seeds", "difference", "verdict"


class Table(NamedTuple):
    name: str
    caption: list[str]
    """Its lines."""
    rows: list[list[str]]
    """The first row has the headings."""


def tables_of(
    groups: Sequence[Group],
    tags: Sequence[str],
    differences: Sequence[Difference],
    effects: Sequence[Effect],
    labels: Labels,
) -> list[Table]:
    means = _means(groups, tags, labels)
    tables = [means]
    if not all(found.needs_more_seeds for found in differences):
        tables.append(_differences(differences, labels))
    elif differences:
        means.caption.insert(1, f"To compare settings, give them {FEWEST_SEEDS} seeds in common.")
    if effects:
        tables.append(_effects(effects, labels))
    return tables


def _means(groups: Sequence[Group], tags: Sequence[str], labels: Labels) -> Table:
    rows = [["setting", "runs", *map(labels.of, tags)]]
    for group in groups:
        rows.append([labels.row(group), str(len(group.runs)), *(mean_cell(group, t) for t in tags)])
    return Table("means", [_means_caption(groups, tags, labels), *_presets(groups)], rows)


def _means_caption(groups: Sequence[Group], tags: Sequence[str], labels: Labels) -> str:
    sentences = ["Means over seeds, with 95% intervals."]
    if any(len(group.runs) > 1 and group.is_one_audit(tag) for group in groups for tag in tags):
        sentences.append("An audit that several seeds repeat counts once.")
    if usual := {k: v for k, v in baseline([g.settings for g in groups]).items() if v != ABSENT}:
        sentences.append(f"Unless named: {labels.settings(usual)}.")
    varied = varied_keys([run for group in groups for run in group.runs])
    unnamed = (key for key in varied if key not in groups[0].settings)
    if implied := ", ".join(key for key in unnamed if not key.endswith("_target_")):
        sentences.append(f"Along with the options named, these differ too: {implied}.")
    return " ".join(sentences)


def _presets(groups: Sequence[Group]) -> list[str]:
    presets = defaultdict[str, dict[str, None]](dict)
    for run in (run for group in groups for run in group.runs):
        for preset, settings in run.presets.items():
            presets[preset] |= dict.fromkeys(settings)
    return [f"{name} sets {' '.join(settings)}." for name, settings in presets.items()]


def _differences(differences: Sequence[Difference], labels: Labels) -> Table:
    rows = [["setting", "baseline", *RESULT_COLUMNS]]
    for found in differences:
        rows.append([*map(labels.row, found.contrast.both_sides), *_result(found, labels)])
    caption = "Each setting minus its baseline, paired by seed."
    return Table("differences", [f"{caption} {_caveats(differences)}"], rows)


def _effects(effects: Sequence[Effect], labels: Labels) -> Table:
    rows = [["level", "first level", *RESULT_COLUMNS]]
    for factor, level, first, found in effects:
        sides = labels.settings({factor: level}), labels.settings({factor: first})
        rows.append([*sides, *_result(found, labels)])
    caption = (
        "Main effects: each level of a factor minus its first level, averaged over the other"
        " factors and paired by seed."
    )
    return Table("effects", [f"{caption} {_caveats([e.difference for e in effects])}"], rows)


def _result(found: Difference, labels: Labels) -> list[str]:
    metric = labels.of(found.contrast.tag)
    return [metric, str(len(found.gaps)), difference_cell(found), found.verdict]


def _caveats(differences: Sequence[Difference]) -> str:
    sentences = [
        "The intervals are widened so that all in this table hold together, with 95% confidence."
    ]
    if any(found.is_by_sign_test for found in differences):
        sentences.append(
            "Where the seeds that differ all do so by one amount, Student's interval is not valid:"
            " those seeds are counted, and the sign test gives the verdict."
        )
    if any(found.contrast.time_limit < inf for found in differences):
        sentences.append("Times are capped at the end of the shortest run that missed the goal.")
    return " ".join(sentences)
