"""Writes rows as a CSV file that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable
from math import isnan
from typing import TypeAlias

Cell: TypeAlias = str | float


def csv_bytes(rows: Iterable[Iterable[Cell]]) -> bytes:
    """NaN becomes an empty cell, and True and False become 1 and 0."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    # Excel needs a byte-order mark to read accents. Plain ASCII is better off without one.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _cell(value: Cell) -> str:
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.7g}"
    return _without_formula(value) if isinstance(value, str) else str(int(value))


def _without_formula(text: str) -> str:
    """Quotes text that starts like a formula, so that a spreadsheet does not execute it."""
    is_formula = text[:1] in tuple("=+-@\t\r") and not re.fullmatch(r"-[\d.e-]*", text)
    return f"'{text}" if is_formula else text
