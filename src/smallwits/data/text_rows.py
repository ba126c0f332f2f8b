"""The rows of a text file as people save it: any separator, blank lines, a heading, an index."""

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

Line: TypeAlias = tuple[int, str]
"""With its number in the file."""


def read_lines(path: Path) -> list[Line]:
    """Those that are not blank."""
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
    if ";" in line or "\t" in line:  # Then a comma between digits is a decimal mark.
        line = re.sub(r"(?<=\d),(?=0+\s*(?:;|\t|$))", ".", line)
    return re.findall(r"[^\s,;|]+", line)


def split_heading(
    lines: list[Line], starts_a_row: Callable[[str], bool]
) -> tuple[list[Line], list[Line]]:
    """A line is no heading if its first field `starts_a_row`, and is or comes before a number."""
    start = [fields_of(line) for _, line in lines[: MAX_HEADING_LINES + 1]]
    for count, fields in enumerate(start):
        scored = any(map(NUMBER.fullmatch, fields[1:]))
        is_row = (scored or re.fullmatch(r"\d{3,}", fields[0])) and starts_a_row(fields[0])
        if is_row or not _is_heading(fields, max(map(len, start))):
            return lines[:count], lines[count:]
    # So much text is data in another layout, and this gets it refused.
    return ([], lines) if len(lines) > MAX_HEADING_LINES else (lines, [])


def has_index(heading: list[Line], rows: list[Line]) -> bool:
    """Whether the first column numbers the rows, or is the one that pandas leaves unnamed."""
    if names_after_index(heading, rows) is not None:
        return True
    firsts = [fields_of(line[:100])[:1] for _, line in rows]
    return any(all(first == [str(n)] for n, first in enumerate(firsts, start)) for start in (0, 1))


def names_after_index(heading: list[Line], rows: list[Line]) -> int | None:
    """How many columns the header names, if it leaves only the first without a name."""
    found = UNNAMED.match(heading[-1][1]) if heading else None
    if found is None or UNNAMED.match(rows[0][1]):
        return None
    return len(fields_of(found.string[found.end() :]))


def _is_heading(fields: list[str], width: int) -> bool:
    """A short title, mostly words, or the columns' numbers. A row with a slip in it is none."""
    is_title = len(fields) <= width / 2 and not NUMBER.fullmatch(fields[0])
    counting = [[str(start + column) for column in range(len(fields) - 1)] for start in range(3)]
    return is_title or sum(map(_is_value, fields)) <= len(fields) / 2 or fields[1:] in counting


def _is_value(field: str) -> bool:
    return field.lower() in MARKS or bool(NUMBER.fullmatch(field))
