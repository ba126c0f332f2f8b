"""The rows of a text file as people really save it: any separator, blank lines, a heading."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from smallwits.errors import UserError

MAX_BYTES = 50_000_000
MAX_HEADING_LINES = 5
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)


def data_lines(
    path: Path, is_heading: Callable[[list[str]], bool], layout: str
) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and fields. `layout` says what a row needs, should there be none."""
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
        if not is_heading(line[1]):
            yield line
            yield from lines
            return
        heading.append(line)
        if len(heading) > MAX_HEADING_LINES:
            yield heading[0]  # So much text is data in another layout, and this gets it refused.
    raise UserError(f"{path}, line 1: the file has no rows; each needs {layout}")


def _fields(line: str) -> list[str]:
    line = line.replace("\N{MINUS SIGN}", "-").replace('"', "")
    if ";" in line or "\t" in line:  # Then a comma between digits is a decimal mark.
        line = re.sub(r"(?<=\d),(?=0+\s*(?:;|\t|$))", ".", line)
    return re.findall(r"[^\s,;|]+", line)
