"""The rows of a text file as people really save it: any separator, blank lines, a heading."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from smallwits.core.errors import UserError

MAX_BYTES = 50_000_000
MAX_HEADING_LINES = 5
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)


def data_lines(
    path: Path, width: int, layout: str, starts_a_row: Callable[[str], bool] = lambda field: False
) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and fields. A row has `width` of them, and `layout` says which.

    A line whose first field `starts_a_row` is never taken for a heading.
    """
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
    lines = ((number, fields) for number, line in numbered if (fields := _fields(line)))
    heading: list[tuple[int, list[str]]] = []
    for line in lines:
        if starts_a_row(line[1][0]) or not _is_heading(line[1], width):
            yield line
            yield from lines
            return
        heading.append(line)
        if len(heading) > MAX_HEADING_LINES:
            yield heading[0]  # So much text is data in another layout, and this gets it refused.
    raise UserError(f"{path}, line 1: the file has no rows; each needs {layout}")


def _is_heading(fields: list[str], width: int) -> bool:
    """A short title, mostly words, or the columns' numbers. A row with a slip in it is none."""
    values = sum(field == "." or bool(NUMBER.fullmatch(field)) for field in fields)
    is_title = len(fields) <= width / 2 and not NUMBER.fullmatch(fields[0])
    counting = [[str(start + column) for column in range(width - 1)] for start in range(3)]
    return is_title or values <= len(fields) / 2 or fields[1:] in counting


def _fields(line: str) -> list[str]:
    line = line.replace("\N{MINUS SIGN}", "-").replace('"', "")
    if ";" in line or "\t" in line:  # Then a comma between digits is a decimal mark.
        line = re.sub(r"(?<=\d),(?=0+\s*(?:;|\t|$))", ".", line)
    return re.findall(r"[^\s,;|]+", line)
