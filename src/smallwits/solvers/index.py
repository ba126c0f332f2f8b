"""Distinct positions, numbered in the order of their arrival."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.runtime.jit import jit

ABSENT = -1
MIXER = np.uint64(0x9E3779B97F4A7C15)
LOAD = 0.6


class Index:
    """A hash table of states. It compares whole rows, so two positions never share a node."""

    def __init__(self, states: State) -> None:
        """It starts with `states`, which must be distinct, and does not copy them."""
        self._rows, self._count = states.contiguous().numpy(), len(states)
        self._rehash(self._count)

    def __len__(self) -> int:
        return self._count

    @property
    def states(self) -> State:
        return torch.from_numpy(self._rows[: self._count])

    def nodes(self, state: State) -> Tensor:
        """[batch]: each state's node."""
        nodes = self.find(state)
        if (nodes == ABSENT).any():
            raise UserError("that position is impossible; give one that play can reach")
        return nodes

    def find(self, state: State) -> Tensor:
        """As `nodes`, with ABSENT for a state that is not known."""
        return self._probe(self._as_rows(state), add=False)

    def add(self, state: State) -> Tensor:
        """[batch]: each state's node, which is a new one unless the state was known."""
        if (dtype := np.promote_types(self._rows.dtype, state.numpy().dtype)) != self._rows.dtype:
            self._rows = self._rows.astype(dtype)  # A game's step may widen its opening's type.
            self._rehash(self._count)
        most = self._count + len(state)
        if most > len(self._rows):
            rows = np.empty((2 * most, self._rows.shape[1]), self._rows.dtype)
            rows[: self._count] = self._rows[: self._count]
            self._rows = rows
        if most > LOAD * len(self._buckets):
            self._rehash(most)
        return self._probe(self._as_rows(state), add=True)

    def _rehash(self, room: int) -> None:
        self._buckets = np.full(1 << int(room / LOAD + 1).bit_length(), ABSENT, np.int32)
        _place(self._rows[: self._count], self._buckets)

    def _probe(self, rows: NDArray[np.integer], add: bool) -> Tensor:
        nodes, count = _probe(self._rows, self._count, self._buckets, rows, add)
        self._count = count
        return torch.from_numpy(nodes)

    def _as_rows(self, state: State) -> NDArray[np.integer]:
        return np.ascontiguousarray(state.cpu().numpy(), self._rows.dtype)


@jit(nogil=True, inline="always")
def _home(rows: NDArray[np.integer], row: int, buckets: int) -> int:
    mixed = np.uint64(0)
    for column in range(rows.shape[1]):
        mixed = (mixed + np.uint64(rows[row, column])) * MIXER
        mixed ^= mixed >> np.uint64(32)
    return np.int64((mixed * MIXER) >> np.uint64(32)) & (buckets - 1)  # type: ignore[return-value]


@jit(nogil=True)
def _place(rows: NDArray[np.integer], buckets: NDArray[np.int32]) -> None:
    for node in range(len(rows)):
        bucket = _home(rows, node, len(buckets))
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
    nodes, width = np.empty(len(rows), np.int64), rows.shape[1]
    for row in range(len(rows)):
        bucket = _home(rows, row, len(buckets))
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
