"""The least change to an n-tuple network that ranks each of some positions above its rival.

That is a linear support vector machine, anchored at the present weights and not at zero. It is
solved by dual coordinate descent (Hsieh et al., 2008).
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from smallwits.models.ntuple import Indices, NTupleNetwork
from smallwits.optim.kernels import Floats
from smallwits.runtime.jit import jit

SWEEPS, SWEEPS_PER_CHECK = 60, 10


class Rows(NamedTuple):
    """A sparse matrix. A pair's row holds how much each weight adds to its gap."""

    starts: NDArray[np.int64]
    columns: Indices
    entries: NDArray[np.int8]


def widen_gaps(
    network: NTupleNetwork,
    pairs: Iterable[tuple[Tensor, Tensor]],
    shortfalls: Floats,
    costs: Floats,
    generator: np.random.Generator,
) -> None:
    """`pairs` gives batches of features. Each first is to gain its shortfall on its second.

    A pair that cannot gain so much without harming others falls short, at its cost per unit.
    """
    parts = [_differences(*map(network.indices, pair)) for pair in pairs]
    sizes, columns, entries = map(np.concatenate, zip(*parts, strict=True))
    del parts
    rows = Rows(np.concatenate([[0], sizes.cumsum()]), columns, entries)
    used, counts = _renumber(columns, len(network.weight))
    # A weight that many pairs share moves least, so that a correction stays where it is needed.
    ease, change = np.reciprocal(counts, dtype=np.float32), np.zeros(len(used), np.float32)
    pushes, left = np.zeros_like(shortfalls), shortfalls.copy()
    for sweep in range(1, SWEEPS + 1):
        binding = generator.permutation(np.flatnonzero((pushes > 0) | (left > 0)))
        _sweep(binding, rows, ease, shortfalls, costs, change, pushes, left)
        if sweep % SWEEPS_PER_CHECK == 0:
            _sweep(np.arange(len(left)), rows, ease, shortfalls, costs, change, pushes, left)
    network.weight.detach().numpy()[used, 0] += change


@jit(nogil=True)
def _differences(
    higher: Indices, lower: Indices
) -> tuple[NDArray[np.int64], Indices, NDArray[np.int8]]:
    """Each row's size, and all their columns and entries. Most patterns of a pair cancel."""
    (rows, images, tuples), end = higher.shape, 0
    columns, entries = np.empty(2 * higher.size, np.uint32), np.zeros(2 * higher.size, np.int8)
    sizes = np.zeros(rows, np.int64)
    for row in range(rows):
        for table in range(tuples):
            first = end
            for image in range(images):
                high, low = higher[row, image, table], lower[row, image, table]
                if high == low:
                    continue
                for column, sign in ((high, 1), (low, -1)):
                    at = first
                    while at < end and columns[at] != column:  # Another image may have seen it.
                        at += 1
                    columns[at], end = column, max(end, at + 1)
                    entries[at] += sign
            sizes[row] += end - first
    return sizes, columns[:end].copy(), entries[:end].copy()


@jit(nogil=True)
def _renumber(columns: Indices, weights: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """In place and from 0, to fit the cache. Gives each one's old number, and how often it came."""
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
def _sweep(
    order: NDArray[np.int64],
    rows: Rows,
    ease: Floats,
    shortfalls: Floats,
    costs: Floats,
    change: Floats,
    pushes: Floats,
    left: Floats,
) -> None:
    """Sets each pair's push, its dual variable, to the best that the others allow."""
    for row in order:
        span = slice(rows.starts[row], rows.starts[row + 1])
        columns, entries = rows.columns[span], rows.entries[span]
        gain, norm = np.float32(0), np.float32(1e-9)
        for at in range(len(columns)):
            gain += entries[at] * change[columns[at]]
        left[row] = shortfalls[row] - gain
        if pushes[row] == (costs[row] if left[row] > 0 else 0):
            continue
        for at in range(len(columns)):
            norm += entries[at] * entries[at] * ease[columns[at]]
        push = np.float32(min(max(pushes[row] + left[row] / norm, 0), costs[row]))
        step, pushes[row] = push - pushes[row], push
        for at in range(len(columns)):
            change[columns[at]] += step * entries[at] * ease[columns[at]]
