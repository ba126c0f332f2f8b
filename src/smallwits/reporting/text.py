"""Writes a report's tables as plain text and as Markdown."""

import re
from collections.abc import Callable, Sequence

from smallwits.reporting.tables import NOTES_HEADING, Table


def as_text(tables: Sequence[Table], notes: Sequence[str]) -> str:
    return _joined(tables, notes, str, _aligned)


def as_markdown(tables: Sequence[Table], notes: Sequence[str]) -> str:
    return _joined(tables, notes, _escaped, _piped) + "\n"


def _joined(
    tables: Sequence[Table],
    notes: Sequence[str],
    escape: Callable[[str], str],
    lay_out: Callable[[list[list[str]]], list[str]],
) -> str:
    paragraphs = []
    for table in tables:
        rows = [[*map(escape, row)] for row in table.rows]
        paragraphs += [[*map(escape, table.caption)], lay_out(rows)]
    if notes:
        paragraphs += [[NOTES_HEADING], [f"- {escape(note)}" for note in notes]]
    return "\n\n".join(map("\n".join, paragraphs))


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _piped(rows: list[list[str]]) -> list[str]:
    head, *body = rows
    return [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body)]


def _escaped(text: str) -> str:
    return re.sub(r"[\\|<>*`$&\]]|(?<!\w)_", r"\\\g<0>", " ".join(text.splitlines()))
