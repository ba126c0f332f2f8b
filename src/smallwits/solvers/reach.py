"""Finds how early each position can arise, and whether an agent's own play can lead to it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.runtime.jit import jit
from smallwits.solvers.best_response import SIGNS, Chunk, MoveSets, chunks
from smallwits.solvers.induction import SolutionTable


class Reach(NamedTuple):
    chunk: Chunk
    depths: Tensor
    """[slots]: the fewest moves that lead to each position."""
    reachable: Tensor
    """[slots]: whether the agent can get there, in the seat that is to move."""


def reach(table: SolutionTable, possible: MoveSets, task: str) -> Iterator[Reach]:
    """Walks from the opening to the end. The agent makes its `possible` moves, its opponent any."""
    slots = len(table.levels.index) * len(table.levels.symmetry)
    depths = np.full(slots, np.iinfo(np.int16).max, np.int16)
    by_seat = np.zeros((slots, len(SIGNS)), bool)
    depths[0], by_seat[0] = 0, True
    for chunk in chunks(table, task, backward=False):
        here = np.arange(chunk.start, chunk.start + len(chunk.states))
        parts = chunk.original, chunk.players, chunk.children, possible[here]
        _advance(depths, by_seat, chunk.start, *(part.numpy() for part in parts))
        reachable = by_seat[here, (chunk.players != SIGNS[0]).long().numpy()]
        yield Reach(chunk, torch.from_numpy(depths[here]).long(), torch.from_numpy(reachable))


@jit(nogil=True)
def _advance(
    depths: NDArray[np.int16],
    by_seat: NDArray[np.bool_],
    start: int,
    original: NDArray[np.int64],
    players: NDArray[np.int64],
    children: NDArray[np.int64],
    possible: NDArray[np.bool_],
) -> None:
    for row in range(len(children)):
        # A position that is its own mirror image has several slots. The first speaks for them all.
        slot, first = start + row, start + original[row]
        depths[first] = min(depths[first], depths[slot])
        for seat in range(len(SIGNS)):
            if by_seat[slot, seat]:
                by_seat[first, seat] = True
        for move, child in enumerate(children[row]):
            if child < 0:
                continue
            depths[child] = min(depths[child], depths[slot] + 1)
            for seat, sign in enumerate(SIGNS):
                if by_seat[slot, seat] and (possible[row, move] or players[row] != sign):
                    by_seat[child, seat] = True
