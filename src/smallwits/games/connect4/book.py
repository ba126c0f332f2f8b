"""Markus Thill's opening book: the positions of twelve stones, with their distance to the end.

A record is a position's code, as a signed big-endian 32-bit number, and then a signed byte: 0 for a
draw, else 100 less the moves that remain, negative if O wins. The records are sorted by code, and
hold one of each pair of mirror images.
"""

import numpy as np
from bitbully_databases import BitBullyDatabases
from numpy.typing import NDArray

from smallwits.games.connect4.rules import ConnectFour
from smallwits.runtime.jit import jit

STONES = 12
RECORD_BYTES = 5
MISSING = 1000
COLUMNS, STRIDE = ConnectFour.columns, ConnectFour().stride

kernel = jit(nogil=True, _nrt=False)


def open_book() -> NDArray[np.uint8]:
    """[records, bytes], mapped and not read."""
    path = BitBullyDatabases.get_database_path("12-ply-dist")
    return np.asarray(np.memmap(path, np.uint8, "r")).reshape(-1, RECORD_BYTES)


@kernel
def moves_left(book: NDArray[np.uint8], x: int, stones: int) -> int:
    """Positive if X wins, negative if O does, 0 for a draw; or MISSING."""
    for mirrored in (False, True):
        record = _find(book, _code(x, stones, mirrored))
        if record >= 0:
            value = np.int64(np.int8(book[record, 4]))
            return int(np.sign(value) * 100 - value)
    return MISSING


@kernel
def _code(x: int, stones: int, mirrored: bool) -> int:
    """Column by column from the bottom: 10 for an X, 11 for an O, and 0 to end it. Then a 0."""
    code = 0
    for column in range(COLUMNS):
        bit = STRIDE * (COLUMNS - 1 - column if mirrored else column)
        while stones >> bit & 1:
            code = code << 2 | 3 - (x >> bit & 1)
            bit += 1
        code <<= 1
    return int(np.int64(np.int32(code << 1)))


@kernel
def _find(book: NDArray[np.uint8], code: int) -> int:
    low, high = 0, len(book)
    while low < high:
        middle, found = (low + high) // 2, 0
        for byte in range(4):
            found = found << 8 | np.int64(book[middle, byte])  # type: ignore[assignment]
        if np.int32(found) == code:
            return middle
        low, high = (middle + 1, high) if np.int32(found) < code else (low, middle)
    return -1
