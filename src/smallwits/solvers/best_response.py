"""Computes a policy's exact results in each seat, against a best response and a random player.

It takes one pass from the end of the game to its start. A table merges symmetric positions into one
node, but a policy need not be symmetric. So the pass works on slots, one for each node under each
symmetry: slot = node * symmetries + symmetry.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import SEATS, State
from smallwits.runtime.jit import jit
from smallwits.runtime.memory import require_memory
from smallwits.solvers.induction import SolutionTable
from smallwits.solvers.levels import DRAW, ILLEGAL, Levels
from smallwits.solvers.symmetry import first_alike

WON, DRAWN, LOST, LINES, EXPLOITED, EXPECTED = range(FIGURES := 6)
"""The figures kept for each slot and seat, as indices into the last axis of `figures`.

WON, DRAWN and LOST are probabilities against a random player. LINES counts the move sequences that
beat the agent's best moves. EXPLOITED is the highest probability of a loss that an opponent can
bring about. EXPECTED is the mean result against a best response.
"""
IN_PLAY, BY_BEST_MOVES = range(2)
"""Indices into `worst`: the worst result if any move of the policy is made, or only best moves."""
FORFEITED = -2
"""In `worst`. It is below a loss, so a forfeit is not optimal even in a seat that must lose."""
SIGNS = tuple(SEATS.values())
ENDINGS = -ILLEGAL
"""Terminal values are the buffer's last ENDINGS rows, so negative child indices reach them."""


class Chunk(NamedTuple):
    """Consecutive slots (a slot is a node under one symmetry), with their states and moves."""

    start: int
    states: State
    players: Tensor
    children: Tensor
    """[slots, moves]: the slot that each move leads to, or a negative code as in `Levels.moves`."""
    scores: Tensor
    """[slots, moves]: the solver's score for each move."""
    original: Tensor
    """[slots]: the first row of this chunk with the same state. Symmetric positions repeat."""

    def distinct_rows(self) -> Tensor:
        """The rows that do not repeat an earlier row's state."""
        return (self.original == torch.arange(len(self.original))).nonzero()[:, 0]


def chunks(table: SolutionTable, task: str, backward: bool = True) -> Iterator[Chunk]:
    """Yields all the slots in chunks, by default from the end of the game to its start."""
    levels, symmetry = table.levels, table.levels.symmetry

    def chunk(nodes: range) -> Chunk:
        state, count = levels.states(nodes), len(symmetry)
        equivalents, players = symmetry.equivalents(state), levels.game.player(state).long()
        moves = levels.moves(state)
        slots = _slots(*(part.numpy() for part in (*moves, symmetry.moves, symmetry.relative)))
        scores = table.scores_of(moves.nodes, players).index_select(1, symmetry.moves.flatten())
        original = first_alike(equivalents) + count * torch.arange(len(state))[:, None]
        return Chunk(
            start=nodes.start * count,
            states=equivalents.flatten(0, 1),
            players=players.repeat_interleave(count),
            children=torch.from_numpy(slots).flatten(0, 1),
            scores=scores.view(len(state) * count, -1),
            original=original.flatten(),
        )

    return levels.in_chunks(chunk, task, backward, len(symmetry))


class BestResponse:
    """The best-response figures, in a ring buffer that holds only the slots still needed.

    After the pass, row 0 has the figures of the opening position.
    """

    def __init__(self, reach: int) -> None:
        """`reach` bounds how far a child's slot number can be above its parent's."""
        shape = reach + ENDINGS, len(SIGNS)
        require_memory(2 * FIGURES * shape[0] * shape[1], "the audit", "use prove")
        self.figures, self.worst = np.zeros((*shape, FIGURES)), np.zeros((*shape, 2), np.int8)
        for seat, sign in enumerate(SIGNS):
            for result in (1, 0, -1):
                lost, ending = result < 0, DRAW + sign * result
                self.figures[ending, seat] = result > 0, result == 0, lost, lost, lost, result
                self.worst[ending, seat] = result

    def back_up(
        self, start: int, players: Tensor, children: Tensor, policy: Tensor, best: Tensor
    ) -> None:
        """Computes the figures of the slots from `start` on. Later slots must be done already."""
        arrays = (part.numpy() for part in (players, children, policy, best))
        _back_up(self.figures, self.worst, start, *arrays)


def count_losing_lines(table: SolutionTable, best: "MoveSets", sign: int) -> int:
    """Counts the games lost by the agent's best moves in Python ints, which are exact past 2^53."""
    levels, symmetries = table.levels, len(table.levels.symmetry)
    size, starts = levels.reach * symmetries, np.array(levels.starts) * symmetries
    ring = np.zeros(size + ENDINGS, object)
    ring[DRAW - sign] = 1
    for chunk in chunks(table, "Counting the losing lines"):
        slots, children = chunk.start + np.arange(len(chunk.states)), chunk.children.numpy()
        possible = best[slots].numpy() | (chunk.players != sign).numpy()[:, None]
        places = np.where(possible, np.where(children < 0, children, children % size), ILLEGAL)
        # A level depends only on later levels, so each can be summed in one NumPy call.
        inside = starts[(slots[0] < starts) & (starts <= slots[-1])] - chunk.start
        for level in np.split(np.arange(len(slots)), inside)[::-1]:
            rows, moves = (places[level] != ILLEGAL).nonzero()
            firsts = np.searchsorted(rows, np.arange(len(level)))
            ring[slots[level] % size] = np.add.reduceat(ring[places[level][rows, moves]], firsts)
    return ring[0]


class MoveSets:
    """Stores a set of moves for each slot (a node under one symmetry), at one bit per move."""

    def __init__(self, levels: Levels) -> None:
        self.levels, self.moves = levels, levels.game.num_moves
        slots = len(levels.index) * len(levels.symmetry)
        self.bits = np.zeros((slots, -(-self.moves // 8)), np.uint8)

    def store(self, chunk: Chunk, moves: Tensor) -> None:
        self.bits[chunk.start : chunk.start + len(moves)] = np.packbits(moves.numpy(), axis=1)

    def __getitem__(self, slots: NDArray[np.int64]) -> Tensor:
        return torch.from_numpy(np.unpackbits(self.bits[slots], axis=1, count=self.moves)).bool()

    def at(self, state: State) -> Tensor:
        """[batch, moves]: the stored mask for each position."""
        symmetry = self.levels.symmetry
        stored, which = symmetry.representative(state)
        inverse = symmetry.relative[which, symmetry.identity]
        return self[(self.levels.index.nodes(stored) * len(symmetry) + inverse).numpy()]


@jit(nogil=True)
def _slots(
    nodes: NDArray[np.int64],
    symmetries: NDArray[np.int64],
    originals: NDArray[np.int64],
    relative: NDArray[np.int64],
) -> NDArray[np.int64]:
    """[nodes, symmetries, moves]: each move's child slot, by permuting the node's own children."""
    count, moves = originals.shape
    slots = np.empty((len(nodes), count, moves), np.int64)
    for row in range(len(nodes)):
        for symmetry in range(count):
            for move in range(moves):
                child = nodes[row, originals[symmetry, move]]
                if child >= 0:
                    child = (
                        child * count
                        + relative[symmetries[row, originals[symmetry, move]], symmetry]
                    )
                slots[row, symmetry, move] = child
    return slots


@jit(nogil=True)
def _back_up(
    figures: NDArray[np.float64],
    worst: NDArray[np.int8],
    start: int,
    players: NDArray[np.int64],
    children: NDArray[np.int64],
    policy: NDArray[np.float64],
    best: NDArray[np.bool_],
) -> None:
    size, totals = len(figures) - ENDINGS, np.empty(FIGURES)
    for row in range(len(children) - 1, -1, -1):
        for seat in range(len(SIGNS)):
            own, mass, worst_played, worst_best = players[row] == SIGNS[seat], 0.0, 1, 1
            totals[:] = 0
            totals[EXPECTED] = 0 if own else np.inf
            for move in range(children.shape[1]):
                child = children[row, move]
                if child == ILLEGAL:
                    continue
                at = child if child < 0 else child % size
                weight = policy[row, move] if own else 1.0
                mass += weight
                for figure in (WON, DRAWN, LOST):
                    totals[figure] += weight * figures[at, seat, figure]
                if own:
                    totals[EXPLOITED] += weight * figures[at, seat, EXPLOITED]
                    totals[EXPECTED] += weight * figures[at, seat, EXPECTED]
                else:
                    totals[EXPLOITED] = max(totals[EXPLOITED], figures[at, seat, EXPLOITED])
                    totals[EXPECTED] = min(totals[EXPECTED], figures[at, seat, EXPECTED])
                # Tracked apart from the probabilities, whose product may underflow to 0.
                if weight > 0:
                    worst_played = min(worst_played, worst[at, seat, IN_PLAY])
                if best[row, move] or not own:
                    totals[LINES] += figures[at, seat, LINES]
                    worst_best = min(worst_best, worst[at, seat, BY_BEST_MOVES])
            at = (start + row) % size
            if not mass:  # The agent has no move here, so it forfeits.
                lost = DRAW - SIGNS[seat]
                for figure in range(FIGURES):
                    figures[at, seat, figure] = figures[lost, seat, figure]
                worst[at, seat] = FORFEITED
                continue
            # Dividing last keeps a certain result at exactly 1, even if the policy sums to 0.999.
            for figure in range(FIGURES):
                is_mean = figure < LINES or (own and figure > LINES)
                figures[at, seat, figure] = totals[figure] / mass if is_mean else totals[figure]
            worst[at, seat, IN_PLAY], worst[at, seat, BY_BEST_MOVES] = worst_played, worst_best
