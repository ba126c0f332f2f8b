"""Reads Markus Thill's opening book, which has the solved positions with twelve stones.

A record is a position's code, as a signed big-endian 32-bit number, followed by a signed byte: 0
for a draw, and otherwise 100 less the moves that remain, negated if O wins. The records are sorted
by code. Of a position and its mirror image, only one is stored.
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
    """[records, RECORD_BYTES], memory-mapped so that only the pages searched are read from disk."""
    path = BitBullyDatabases.get_database_path("12-ply-dist")
    return np.asarray(np.memmap(path, np.uint8, "r")).reshape(-1, RECORD_BYTES)


@kernel
def moves_left(book: NDArray[np.uint8], x: int, stones: int) -> int:
    """The moves until the end of the game: positive if X wins, negative if O wins, 0 for a draw.

    Returns MISSING if the book lacks the position. `x` and `stones` are bitboards.
    """
    for mirrored in (False, True):
        record = _find(book, _code(x, stones, mirrored))
        if record >= 0:
            value = np.int64(np.int8(book[record, 4]))
            return int(np.sign(value) * 100 - value)
    return MISSING


@kernel
def _code(x: int, stones: int, mirrored: bool) -> int:
    """The book's code for a position, in binary.

    Each column is written from the bottom up, with 10 for an X and 11 for an O, and ends with a 0.
    One more 0 ends the code.
    """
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
