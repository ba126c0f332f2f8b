"""Parses a board of X and O from the many ways in which people type, paste or draw one."""

import re
from collections.abc import Iterator

MARKS = {"x": 1, "o": -1, ".": 0, "-": 0, "_": 0, "b": 0, "": 0}
NUMBERS = {"1": 1, "0": 0, "-1": -1, "2": -1}
DIVIDER = re.compile(r"(?=.*(---|===|___|-\+))[-+=_|\s]+")
TO_ASCII = str.maketrans("\N{MINUS SIGN}─│┼├┤┬┴┌┐└┘", "--|+++++++++")
MAX_CHARACTERS_PER_CELL = 50


def read_board(text: str, rows: int, columns: int) -> list[int] | None:
    """Returns the cells row by row: +1 for X, -1 for O, 0 if empty.

    Returns None if the text is not such a board, or if it can be read as more than one.
    """
    if len(text) > MAX_CHARACTERS_PER_CELL * rows * columns:
        return None
    text = re.sub(r"""\[|\]|'|"|\r""", "", text.lower().translate(TO_ASCII))
    text = re.sub(r"(?<=\d)\.0*(?![\d.])", "", text)  # NumPy prints floats as "1." or "1.0".
    lengths = [len(re.findall(r"-?\d|[^\s,;|+]", row)) for row in re.split(r"[\n/]", text.strip())]
    if min(rows, columns) > 1 and rows != columns and lengths == [rows] * columns:
        return None  # The board is transposed: it has `columns` rows of `rows` cells.
    if re.fullmatch(r"(?:[\s,;/|]*[-+]?\d)+[\s,;/|]*", text) and not text.strip().isdecimal():
        numbers = re.findall(r"-?\d", text)
        mixed = {"-1", "2"} <= set(numbers)
        shaped = len(text.strip().splitlines()) in (1, rows, rows * columns)
        readings = {tuple(map(NUMBERS.get, numbers))} if shaped and not mixed else set()
    else:
        found = [*_by_rows(text, rows, columns)] or [*_ignoring_rows(text, rows * columns)]
        readings = {tuple(map(MARKS.get, marks)) for marks in found}
    cells = [cell for reading in readings for cell in reading if cell is not None]
    return cells if len(readings) == 1 and len(cells) == len(*readings) == rows * columns else None


def _by_rows(text: str, rows: int, columns: int) -> Iterator[tuple[str, ...]]:
    """Yields each way to read the text with one row on each line.

    There can be several: a blank line may be an empty row or a margin, and `---` may be an empty
    row or a dividing line.
    """
    labels = {"".join(map(str, range(first, first + columns))) for first in (0, 1)}
    lines = re.split(r"[\n/]", text.strip("\n"))
    lines = [line for line in lines if re.sub(r"[\s|]", "", line) not in labels]
    for kept in lines, [line for line in lines if line.strip()]:
        for drawn in (
            kept,
            [line for line in kept if not DIVIDER.fullmatch(line)],
            _without_dividers(kept),
        ):
            marks = [_row(line, columns) for line in drawn]
            if [len(row) for row in marks] == [columns] * rows:
                yield tuple(mark for row in marks for mark in row)


def _without_dividers(lines: list[str]) -> list[str]:
    return lines[::2] if all(DIVIDER.fullmatch(line) for line in lines[1::2]) else []


def _ignoring_rows(text: str, cells: int) -> Iterator[tuple[str, ...]]:
    groups = re.findall(r"[^\s/|,;]+", text)
    # If the groups differ in length, `---` is probably a dividing line and not three empty cells.
    if len(set(map(len, groups))) > 1 and any(map(DIVIDER.fullmatch, groups)):
        return
    if len(marks := "".join(groups)) == cells:
        yield tuple(marks)
    # Read spaces as empty cells, unless they alternate with the marks and may be mere separators.
    elif not re.fullmatch(r"\S( \S)*", text):
        yield tuple(_row(text, cells))


def _row(line: str, columns: int) -> list[str]:
    if len(fields := [field.strip() for field in re.split(r"[|,;]", line)]) > 1:
        framed = len(fields) == columns + 2 and not fields[0] and not fields[-1]
        if framed or len(fields) == columns:
            return fields[1:-1] if framed else fields
    marks = list(re.sub(r"[\s|,;]", "", line))
    return [mark.strip() for mark in line] if len(line) == columns and len(fields) == 1 else marks
