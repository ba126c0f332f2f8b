"""The Numba kernels of an n-tuple network's forward pass.

They share these arguments:

    cells    [tuples, symmetries, length]: the cells that each tuple reads, under each symmetry
    symbols  how many values a cell can take
    digits   [cells + 1, batch]: each cell's symbol, and then the turn
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

Cells: TypeAlias = NDArray[np.int64]
Digits: TypeAlias = NDArray[np.uint8]
WeightIndices: TypeAlias = NDArray[np.uint32]


@jit(nogil=True)
def sum_weights(
    weights: NDArray[np.float32], cells: Cells, symbols: int, digits: Digits
) -> NDArray[np.float64]:
    """[batch]: the sum of the weights of each position's patterns.

    Symmetric positions add the same weights in different orders. Summing in float64 makes their
    results round to the same float32.
    """
    sums, index = np.zeros(digits.shape[1]), np.empty(digits.shape[1], np.uint32)
    for table in range(len(cells)):
        for tuple_cells in cells[table]:
            _fill_index(index, table, tuple_cells, symbols, digits)
            for row in range(len(sums)):
                sums[row] += weights[index[row]]
    return sums


@jit(nogil=True)
def weight_indices(cells: Cells, symbols: int, digits: Digits) -> WeightIndices:
    """[symmetries, tuples, batch]: the index of the weight for each pattern of each position."""
    indices = np.empty((cells.shape[1], len(cells), digits.shape[1]), np.uint32)
    for table in range(len(cells)):
        for symmetry in range(cells.shape[1]):
            _fill_index(indices[symmetry, table], table, cells[table, symmetry], symbols, digits)
    return indices


@jit(nogil=True, inline="always")
def _fill_index(
    index: WeightIndices, table: int, tuple_cells: Cells, symbols: int, digits: Digits
) -> None:
    """Fill `index`, [batch], with the weight that one tuple selects in each position.

    The index is a number whose digits are the tuple's table, the turn, and each cell's symbol.
    """
    turn, base = digits[-1], np.uint32(symbols)
    for row in range(len(turn)):
        index[row] = 2 * table + turn[row]
    for cell in tuple_cells:
        digit = digits[cell]
        for row in range(len(turn)):
            index[row] = index[row] * base + digit[row]
