"""Formats a report's tables as plain text, Markdown and CSV."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil, isnan, log10, nan
from pathlib import Path
from typing import Any, TypeAlias

from smallwits.evaluation.intervals import Estimate
from smallwits.reporting.comparison import FEWEST_SEEDS, Difference
from smallwits.reporting.spreadsheet import csv_bytes
from smallwits.reporting.summary import Group, all_metrics, baseline, spelled, varied_keys
from smallwits.reporting.verdicts import NOT_ESTABLISHED

TextGrid: TypeAlias = list[list[str]]


@dataclass(frozen=True)
class Tables:
    groups: Sequence[Group]
    tags: Sequence[str]
    differences: Sequence[Difference]
    left_out: Mapping[Path, str]

    def as_text(self) -> str:
        return self._joined(str, _aligned)

    def as_markdown(self) -> str:
        return self._joined(_escaped, _piped) + "\n"

    def as_csv(self) -> dict[str, bytes]:
        """Maps each CSV file's name to its contents."""
        keys, rows = [*self.groups[0].settings], self._summaries()
        files: dict[str, list[list[Any]]] = {
            "table.csv": [[*keys, "figure", "runs", "mean", "low", "high"], *rows],
            "seeds.csv": [*self._seeds(keys)],
            "differences.csv": [
                [*keys, "baseline", "figure", "seeds", "mean", "low", "high", "verdict"],
                *(
                    [
                        *d.group.settings.values(),
                        d.baseline.label,
                        d.tag,
                        d.seeds,
                        *d.estimate,
                        d.verdict,
                    ]
                    for d in self.differences
                ),
            ],
        }
        return {name: _csv(rows) for name, rows in files.items()}

    @property
    def _every_tag(self) -> list[str]:
        """All the metrics, starting with those that the user asked for."""
        return list(dict.fromkeys([*self.tags, *all_metrics(self.groups)]))

    def _summaries(self) -> Iterator[list[Any]]:
        for tag, group in product(self._every_tag, self.groups):
            if summary := group.summary(tag):
                mean, low, high = summary.estimate
                # Some runs never reached the goal, so only the lower end is known.
                if summary.never:
                    mean, high = nan, nan
                figure = mean if summary.is_established else None
                yield [*group.settings.values(), tag, summary.runs, figure, low, high]

    def _seeds(self, keys: list[str]) -> Iterator[list[Any]]:
        tags = self._every_tag
        yield [*keys, "seed", *tags]
        for group in self.groups:
            for run in group.runs:
                yield [*group.settings.values(), run.seed, *(run.metrics.get(t, nan) for t in tags)]

    def _joined(self, words: Callable[[str], str], table: Callable[[TextGrid], list[str]]) -> str:
        lines = [
            *map(words, _caption(self.groups, self.tags)),
            "",
            *table(_rows(self.groups, self.tags)),
        ]
        if not all(found.needs_more_seeds for found in self.differences):
            caption, rows = _comparison(self.differences)
            lines += ["", words(caption), "", *table(rows)]
        elif self.differences:
            lines[1:1] = [words(f"To compare settings, give them {FEWEST_SEEDS} seeds in common.")]
        return "\n".join([*lines, *map(words, _notes(self.left_out))])


def _aligned(rows: TextGrid) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _piped(rows: TextGrid) -> list[str]:
    head, *body = ([_escaped(cell) for cell in row] for row in rows)
    return [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body)]


def _csv(rows: list[list[Any]]) -> bytes:
    return csv_bytes([NOT_ESTABLISHED if cell is None else cell for cell in row] for row in rows)


def _comparison(differences: Sequence[Difference]) -> tuple[str, TextGrid]:
    caption = (
        "Each setting minus its baseline, paired by seed. The intervals are widened so that all"
        " hold together, with 95% confidence."
    )
    body = [
        [d.group.label, d.baseline.label, d.tag, str(d.seeds), _figures(d.estimate, "+"), d.verdict]
        for d in differences
    ]
    return caption, [["setting", "baseline", "metric", "seeds", "difference", "verdict"], *body]


def _caption(groups: Sequence[Group], tags: Sequence[str]) -> list[str]:
    runs = [run for group in groups for run in group.runs]
    sentences = ["Means over seeds, with 95% intervals."]
    if any(len(group.runs) > 1 and group.is_one_audit(tag) for group in groups for tag in tags):
        sentences.append("An audit that several seeds repeat counts once.")
    if usual := spelled(baseline([group.settings for group in groups])):
        sentences.append(f"Unless named: {usual}.")
    unnamed = (key for key in varied_keys(runs) if key not in groups[0].settings)
    if implied := ", ".join(key for key in unnamed if not key.endswith("_target_")):
        sentences.append(f"Along with the options named, these differ too: {implied}.")
    presets = defaultdict[str, dict[str, None]](dict)
    for run in runs:
        for preset, settings in run.presets.items():
            presets[preset] |= dict.fromkeys(settings)
    return [" ".join(sentences), *(f"{name} sets {' '.join(s)}." for name, s in presets.items())]


def _rows(groups: Sequence[Group], tags: Sequence[str]) -> list[list[str]]:
    body = [[g.label, str(len(g.runs)), *(_cell(g, tag) for tag in tags)] for g in groups]
    return [["setting", "runs", *tags], *body]


def _cell(group: Group, tag: str) -> str:
    summary = group.summary(tag)
    if summary is None:
        return "none"
    if not summary.is_established:
        return NOT_ESTABLISHED
    if summary.never == summary.runs:
        return "never"
    mean, low, high = summary.estimate
    counted = len(group.values(tag))
    if summary.is_share and summary.runs > 1:
        interval = "" if isnan(low) else f" ({low:.0%} to {high:.0%})"
        text = f"{round(mean * summary.runs)} of {summary.runs}{interval}"
    else:
        text = ("yes" if mean else "no") if summary.is_share else _figures(summary.estimate)
        if counted < len(group.runs):
            text += f" in {counted}"
        elif summary.runs > 1 and isnan(low):
            text += f" in all {counted}"
    if summary.never:
        text = f"over {text}; {summary.never} never"
    return f"{text}; {summary.unknown} {NOT_ESTABLISHED}" if summary.unknown else text


def _figures(estimate: Estimate, sign: str = "") -> str:
    mean, low, high = estimate
    if isnan(mean):
        return "none"
    size = max(abs(mean), 0 if isnan(high) else abs(high))
    spec = ",.0f" if size >= 100 else ".1f" if size >= 2 else ".3f" if size >= 0.01 else ".2g"
    if low < high and format(low, spec) == format(high, spec):
        spec = f",.{ceil(-log10(high - low))}f"
    interval = "" if isnan(low) else f" ({low:{sign}{spec}} to {high:{sign}{spec}})"
    return f"{mean:{sign}{spec}}{interval}"


def _notes(left_out: Mapping[Path, str]) -> list[str]:
    notes = [f"- {folder}: {reason}" for folder, reason in left_out.items()]
    return ["", "Not counted, or not in full:", "", *notes] if notes else []


def _escaped(text: str) -> str:
    return re.sub(r"[\\|<>*`$&\]]|(?<!\w)_", r"\\\g<0>", " ".join(text.splitlines()))
