"""Splits a text file into rows of fields.

It accepts any common separator, blank lines, a heading and an index column.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from smallwits.core.errors import UserError

MAX_BYTES = 50_000_000
MAX_HEADING_LINES = 5
NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
MARKS = {".", "x", "o", "b"}
UNNAMED = re.compile(r'"?(Unnamed: 0)?"?[,;\t]')

NumberedLine: TypeAlias = tuple[int, str]
"""A line's number in the file, and its text."""


def read_lines(path: Path) -> list[NumberedLine]:
    """The file's non-blank lines."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB; use fewer rows")
    try:
        numbered = enumerate(data.decode("utf-8-sig").splitlines(), 1)
    except UnicodeDecodeError as error:
        number = data.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{path}, line {number}: this is not UTF-8 text; save it as UTF-8"
        ) from None
    return [(number, line) for number, line in numbered if re.search(r'[^\s,;|"]', line)]


def fields_of(line: str) -> list[str]:
    line = line.replace("\N{MINUS SIGN}", "-").replace('"', "")
    line = re.sub(r"(?i)\bfalse\b", "0", re.sub(r"(?i)\btrue\b", "1", line))
    # If semicolons or tabs separate the fields, the comma in 1,0 is a decimal mark.
    if ";" in line or "\t" in line:
        line = re.sub(r"(?<=\d),(?=0+\s*(?:;|\t|$))", ".", line)
    return re.findall(r"[^\s,;|]+", line)


def split_heading(
    lines: list[NumberedLine], starts_a_row: Callable[[str], bool]
) -> tuple[list[NumberedLine], list[NumberedLine]]:
    """Splits the lines into the heading and the data.

    The data starts at the first line that does not look like a heading, or that has numbers and a
    first field for which `starts_a_row` is true.
    """
    start = [fields_of(line) for _, line in lines[: MAX_HEADING_LINES + 1]]
    for count, fields in enumerate(start):
        scored = any(map(NUMBER.fullmatch, fields[1:]))
        is_row = (scored or re.fullmatch(r"\d{3,}", fields[0])) and starts_a_row(fields[0])
        if is_row or not _is_heading(fields, max(map(len, start))):
            return lines[:count], lines[count:]
    # Too many lines for a heading: treat them as data, so that the parser reports an error.
    return ([], lines) if len(lines) > MAX_HEADING_LINES else (lines, [])


def has_index(heading: list[NumberedLine], rows: list[NumberedLine]) -> bool:
    """Whether the first column is an index: it counts the rows, or has pandas' empty header."""
    if names_after_index(heading, rows) is not None:
        return True
    firsts = [fields_of(line[:100])[:1] for _, line in rows]
    return any(all(first == [str(n)] for n, first in enumerate(firsts, start)) for start in (0, 1))


def names_after_index(heading: list[NumberedLine], rows: list[NumberedLine]) -> int | None:
    """The number of named columns if the header's first column is unnamed, and otherwise None."""
    found = UNNAMED.match(heading[-1][1]) if heading else None
    if found is None or UNNAMED.match(rows[0][1]):
        return None
    return len(fields_of(found.string[found.end() :]))


def _is_heading(fields: list[str], width: int) -> bool:
    """Whether a line is a short title, mostly words, or column numbers.

    A data row with one typo in it is none of these, so it is reported and not skipped.
    """
    is_title = len(fields) <= width / 2 and not NUMBER.fullmatch(fields[0])
    counting = [[str(start + column) for column in range(len(fields) - 1)] for start in range(3)]
    return is_title or sum(map(_is_value, fields)) <= len(fields) / 2 or fields[1:] in counting


def _is_value(field: str) -> bool:
    return field.lower() in MARKS or bool(NUMBER.fullmatch(field))
