"""A board of X and O, as people type or draw it."""

import re
from collections.abc import Iterator

MARKS = {"x": 1, "o": -1, ".": 0, "-": 0, "_": 0, "b": 0, "": 0}
NUMBERS = {"1": 1, "0": 0, "-1": -1, "2": -1}
RULE = re.compile(r"(?=.*(---|===|___|-\+))[-+=_|\s]+")
DRAWN = str.maketrans("\N{MINUS SIGN}─│┼├┤┬┴┌┐└┘", "--|+++++++++")
MAX_CHARACTERS_PER_CELL = 50


def read_board(text: str, rows: int, columns: int) -> list[int] | None:
    """Its cells, row by row: +1 for X, -1 for O, 0 if empty. None unless there is one reading."""
    if len(text) > MAX_CHARACTERS_PER_CELL * rows * columns:
        return None
    text = re.sub(r"""\[|\]|'|"|\r""", "", text.lower().translate(DRAWN))
    text = re.sub(r"(?<=\d)\.0*(?![\d.])", "", text)  # As an array of floats prints.
    lengths = [len(re.findall(r"-?\d|[^\s,;|+]", row)) for row in re.split(r"[\n/]", text.strip())]
    if min(rows, columns) > 1 and rows != columns and lengths == [rows] * columns:
        return None  # Rows and columns were mixed up.
    if re.fullmatch(r"(?:[\s,;/|]*[-+]?\d)+[\s,;/|]*", text) and not text.strip().isdecimal():
        numbers = re.findall(r"-?\d", text)
        mixed = {"-1", "2"} <= set(numbers)
        shaped = len(text.strip().splitlines()) in (1, rows, rows * columns)
        readings = {tuple(map(NUMBERS.get, numbers))} if shaped and not mixed else set()
    else:
        found = [*_by_rows(text, rows, columns)] or [*_in_one_run(text, rows * columns)]
        readings = {tuple(map(MARKS.get, marks)) for marks in found}
    cells = [cell for reading in readings for cell in reading if cell is not None]
    return cells if len(readings) == 1 and len(cells) == len(*readings) == rows * columns else None


def _by_rows(text: str, rows: int, columns: int) -> Iterator[tuple[str, ...]]:
    """A line of spaces may be an empty row or a margin, and `---` an empty row or a rule."""
    labels = {"".join(map(str, range(first, first + columns))) for first in (0, 1)}
    lines = re.split(r"[\n/]", text.strip("\n"))
    lines = [line for line in lines if re.sub(r"[\s|]", "", line) not in labels]
    for kept in lines, [line for line in lines if line.strip()]:
        for drawn in kept, [line for line in kept if not RULE.fullmatch(line)], _unruled(kept):
            marks = [_row(line, columns) for line in drawn]
            if [len(row) for row in marks] == [columns] * rows:
                yield tuple(mark for row in marks for mark in row)


def _unruled(lines: list[str]) -> list[str]:
    return lines[::2] if all(RULE.fullmatch(line) for line in lines[1::2]) else []


def _in_one_run(text: str, cells: int) -> Iterator[tuple[str, ...]]:
    groups = re.findall(r"[^\s/|,;]+", text)
    # Among groups of unequal length, `---` is likelier a rule between rows that have spaces.
    if len(set(map(len, groups))) > 1 and any(map(RULE.fullmatch, groups)):
        return
    if len(marks := "".join(groups)) == cells:
        yield tuple(marks)
    elif not re.fullmatch(r"\S( \S)*", text):  # Those spaces may be squares, or only gaps.
        yield tuple(_row(text, cells))


def _row(line: str, columns: int) -> list[str]:
    if len(fields := [field.strip() for field in re.split(r"[|,;]", line)]) > 1:
        framed = len(fields) == columns + 2 and not fields[0] and not fields[-1]
        if framed or len(fields) == columns:
            return fields[1:-1] if framed else fields
    marks = list(re.sub(r"[\s|,;]", "", line))
    return [mark.strip() for mark in line] if len(line) == columns and len(fields) == 1 else marks
