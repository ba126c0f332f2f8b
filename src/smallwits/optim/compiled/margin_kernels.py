"""The Numba kernels of `optim/margins.py`, which explains the problem that they solve."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

Floats: TypeAlias = NDArray[np.float32]
WeightIndices: TypeAlias = NDArray[np.uint32]


class SparseMatrix(NamedTuple):
    """In CSR form. Entry [pair, weight] is the gradient of the pair's gap by that weight."""

    row_starts: NDArray[np.int64]
    columns: WeightIndices
    entries: NDArray[np.int8]


class Problem(NamedTuple):
    gradients: SparseMatrix
    step_scales: Floats
    """[weights]: how freely each weight may move."""
    shortfalls: Floats
    """[pairs]: how much each gap must grow."""
    costs: Floats
    """[pairs]: the penalty for each unit by which a gap stays too small."""


class Solution(NamedTuple):
    """The solver's state, which `sweep` changes in place."""

    change: Floats
    """[weights]: the amount to add to each weight."""
    duals: Floats
    """[pairs]: each pair's dual variable, between 0 and its cost."""
    remaining: Floats
    """[pairs]: how much of each shortfall was left when the pair was last visited."""


@jit(nogil=True)
def gap_gradients(
    higher: WeightIndices, lower: WeightIndices
) -> tuple[NDArray[np.int64], WeightIndices, NDArray[np.int8]]:
    """Rows of a `SparseMatrix` for a batch of pairs: their lengths, columns and entries.

    The arguments are the weights that each side of a pair uses: [pairs, symmetries, tuples]. Most
    are the same on both sides and cancel, so the rows are short.
    """
    (rows, symmetries, tuples), end = higher.shape, 0
    columns, entries = np.empty(2 * higher.size, np.uint32), np.zeros(2 * higher.size, np.int8)
    lengths = np.zeros(rows, np.int64)
    for row in range(rows):
        for table in range(tuples):
            first = end
            for symmetry in range(symmetries):
                high, low = higher[row, symmetry, table], lower[row, symmetry, table]
                if high == low:
                    continue
                for column, sign in ((high, 1), (low, -1)):
                    # If an earlier symmetry used this weight too, add to that entry.
                    at = first
                    while at < end and columns[at] != column:
                        at += 1
                    columns[at], end = column, max(end, at + 1)
                    entries[at] += sign
            lengths[row] += end - first
    return lengths, columns[:end].copy(), entries[:end].copy()


@jit(nogil=True)
def compact_columns(
    columns: WeightIndices, weights: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Renumber `columns` in place to 0, 1, 2 and so on, so that the solver fits in the CPU's cache.

    Returns the original number of each new column, and how often that column occurs.
    """
    numbers = np.zeros(weights, np.int32)
    for column in columns:
        numbers[column] += 1
    used = np.flatnonzero(numbers)
    counts = numbers[used]
    numbers[used] = np.arange(len(used))
    for at, column in enumerate(columns):
        columns[at] = numbers[column]
    return used, counts


@jit(nogil=True, fastmath=True)
def sweep(order: NDArray[np.int64], problem: Problem, solution: Solution) -> None:
    """One pass of coordinate descent: optimize the dual of each pair in `order`, in turn."""
    matrix, step_scales, shortfalls, costs = problem
    change, duals, remaining = solution
    for row in order:
        span = slice(matrix.row_starts[row], matrix.row_starts[row + 1])
        columns, entries = matrix.columns[span], matrix.entries[span]
        gain, norm = np.float32(0), np.float32(1e-9)
        for at in range(len(columns)):
            gain += entries[at] * change[columns[at]]
        remaining[row] = shortfalls[row] - gain
        if duals[row] == (costs[row] if remaining[row] > 0 else 0):
            continue  # The dual is already at the bound towards which it would move.
        for at in range(len(columns)):
            norm += entries[at] * entries[at] * step_scales[columns[at]]
        dual = np.float32(min(max(duals[row] + remaining[row] / norm, 0), costs[row]))
        step, duals[row] = dual - duals[row], dual
        for at in range(len(columns)):
            change[columns[at]] += step * entries[at] * step_scales[columns[at]]
