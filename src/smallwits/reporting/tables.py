"""The table, for the terminal, as Markdown and as CSV."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import isnan
from pathlib import Path

from smallwits.reporting.summary import Group, Summary, all_metrics, baseline, spelled, varied_keys


def as_text(groups: Sequence[Group], tags: Sequence[str], left_out: Mapping[Path, str]) -> str:
    rows = _rows(groups, tags)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*_caption(groups), "", *lines, *_notes(left_out)])


def as_markdown(groups: Sequence[Group], tags: Sequence[str], left_out: Mapping[Path, str]) -> str:
    head, *body = ([_escaped(cell) for cell in row] for row in _rows(groups, tags))
    lines = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body)]
    return "\n".join(
        [*map(_escaped, _caption(groups)), "", *lines, *map(_escaped, _notes(left_out)), ""]
    )


def as_csv(groups: Sequence[Group], tags: Sequence[str]) -> str:
    """A row per setting and metric: the chosen ones first, then all the others."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*map(_inert, groups[0].settings), "figure", "runs", "mean", "low", "high"])
    for tag in dict.fromkeys([*tags, *all_metrics(groups)]):
        for group in groups:
            if summary := group.summary(tag):
                numbers = ["" if isnan(x) else f"{x:.7g}" for x in summary.estimate]
                writer.writerow(
                    [*map(_inert, [*group.settings.values(), tag]), summary.runs, *numbers]
                )
    return text.getvalue()


def _caption(groups: Sequence[Group]) -> list[str]:
    runs = [run for group in groups for run in group.runs]
    sentences = ["Means over seeds, with 95% intervals."]
    if usual := spelled(baseline([group.settings for group in groups])):
        sentences.append(f"Unless named: {usual}.")
    if implied := ", ".join(key for key in varied_keys(runs) if key not in groups[0].settings):
        sentences.append(f"Along with the options named, these differ too: {implied}.")
    presets = defaultdict[str, dict[str, None]](dict)
    for run in runs:
        for preset, settings in run.presets.items():
            presets[preset] |= dict.fromkeys(settings)
    return [" ".join(sentences), *(f"{name} sets {' '.join(s)}." for name, s in presets.items())]


def _rows(groups: Sequence[Group], tags: Sequence[str]) -> list[list[str]]:
    body = [
        [g.label, str(len(g.runs)), *(_cell(g.summary(t), len(g.runs)) for t in tags)]
        for g in groups
    ]
    return [["setting", "runs", *tags], *body]


def _cell(summary: Summary | None, runs: int) -> str:
    if summary is None:
        return "none"
    mean, low, high = summary.estimate
    if summary.is_share:
        return f"{round(mean * summary.runs)} of {summary.runs} ({low:.0%} to {high:.0%})"
    size = max(abs(mean), 0 if isnan(high) else abs(high))
    spec = ",.0f" if size >= 100 else ".1f" if size >= 2 else ".3f" if size >= 0.01 else ".2g"
    interval = "" if isnan(low) else f" ({low:{spec}} to {high:{spec}})"
    return f"{mean:{spec}}{interval}" + (f" in {summary.runs}" if summary.runs < runs else "")


def _notes(left_out: Mapping[Path, str]) -> list[str]:
    notes = [f"- {folder}: {reason}" for folder, reason in left_out.items()]
    return ["", "Not counted:", "", *notes] if notes else []


def _escaped(text: str) -> str:
    return re.sub(r"[\\|<>*`$&\]]|(?<!\w)_", r"\\\g<0>", " ".join(text.splitlines()))


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = text[:1] in tuple("=+-@\t\r") and not re.fullmatch(r"-[\d.e-]*", text)
    return f"'{text}" if is_formula else text
