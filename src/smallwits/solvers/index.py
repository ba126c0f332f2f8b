"""A hash table that numbers distinct positions in the order in which they are added."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.runtime.jit import jit

ABSENT = -1
"""The node number that `find` gives for an unknown state. It also marks an empty bucket."""
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
MAX_LOAD = 0.6
"""The share of the buckets that may be in use before the table grows."""


class Index:
    """Maps states to node numbers. It compares whole rows, so a hash collision does no harm."""

    def __init__(self, states: State) -> None:
        """`states` must be distinct. They become nodes 0, 1, 2 and so on, and are not copied."""
        self._rows, self._count = states.contiguous().numpy(), len(states)
        self._rehash(self._count)

    def __len__(self) -> int:
        return self._count

    @property
    def states(self) -> State:
        return torch.from_numpy(self._rows[: self._count])

    def nodes(self, state: State) -> Tensor:
        """[batch]: each state's node. Raises UserError if a state is unknown."""
        nodes = self.find(state)
        if (nodes == ABSENT).any():
            raise UserError("that position is impossible; give one that play can reach")
        return nodes

    def find(self, state: State) -> Tensor:
        """[batch]: each state's node, or ABSENT if the state is unknown."""
        return self._probe(self._as_rows(state), add=False)

    def add(self, state: State) -> Tensor:
        """[batch]: each state's node. Unknown states are added, and get the next numbers."""
        if (dtype := np.promote_types(self._rows.dtype, state.numpy().dtype)) != self._rows.dtype:
            # A game's `step` may give a wider integer type than its `initial`.
            self._rows = self._rows.astype(dtype)
            self._rehash(self._count)
        most = self._count + len(state)
        if most > len(self._rows):
            rows = np.empty((2 * most, self._rows.shape[1]), self._rows.dtype)
            rows[: self._count] = self._rows[: self._count]
            self._rows = rows
        if most > MAX_LOAD * len(self._buckets):
            self._rehash(most)
        return self._probe(self._as_rows(state), add=True)

    def _rehash(self, room: int) -> None:
        self._buckets = np.full(1 << int(room / MAX_LOAD + 1).bit_length(), ABSENT, np.int32)
        _fill_buckets(self._rows[: self._count], self._buckets)

    def _probe(self, rows: NDArray[np.integer], add: bool) -> Tensor:
        nodes, count = _probe(self._rows, self._count, self._buckets, rows, add)
        self._count = count
        return torch.from_numpy(nodes)

    def _as_rows(self, state: State) -> NDArray[np.integer]:
        return np.ascontiguousarray(state.cpu().numpy(), self._rows.dtype)


def first_places(numbers: NDArray[np.integer], stop: int, start: int = 0) -> NDArray[np.int64]:
    """Where each number from `start` up to `stop` first occurs, among those that `add` gave."""
    # They are given out in order, so the highest so far rises by one at each.
    return np.maximum.accumulate(numbers).searchsorted(np.arange(start, stop))


@jit(nogil=True, inline="always")
def _first_bucket(rows: NDArray[np.integer], row: int, buckets: int) -> int:
    """Hashes a row to the bucket where probing starts. `buckets` is a power of two."""
    mixed = np.uint64(0)
    for column in range(rows.shape[1]):
        mixed = (mixed + np.uint64(rows[row, column])) * HASH_MULTIPLIER
        mixed ^= mixed >> np.uint64(32)
    return np.int64((mixed * HASH_MULTIPLIER) >> np.uint64(32)) & (buckets - 1)  # type: ignore[return-value]


@jit(nogil=True)
def _fill_buckets(rows: NDArray[np.integer], buckets: NDArray[np.int32]) -> None:
    for node in range(len(rows)):
        bucket = _first_bucket(rows, node, len(buckets))
        while buckets[bucket] != ABSENT:
            bucket = (bucket + 1) & (len(buckets) - 1)
        buckets[bucket] = node


@jit(nogil=True)
def _probe(
    known: NDArray[np.integer],
    count: int,
    buckets: NDArray[np.int32],
    rows: NDArray[np.integer],
    add: bool,
) -> tuple[NDArray[np.int64], int]:
    """Looks up each row by linear probing. Gives their nodes, and the new count of known rows."""
    nodes, width = np.empty(len(rows), np.int64), rows.shape[1]
    for row in range(len(rows)):
        bucket = _first_bucket(rows, row, len(buckets))
        while buckets[bucket] != ABSENT:
            node, column = buckets[bucket], 0
            while column < width and known[node, column] == rows[row, column]:
                column += 1
            if column == width:
                break
            bucket = (bucket + 1) & (len(buckets) - 1)
        if add and buckets[bucket] == ABSENT:
            for column in range(width):
                known[count, column] = rows[row, column]
            buckets[bucket] = count
            count += 1
        nodes[row] = buckets[bucket]
    return nodes, count
