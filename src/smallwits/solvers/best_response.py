"""What a policy gets in each seat, against a best response and against a random player.

It is one pass from the end of the game to its start. A policy need not be symmetric, so each image
of a node has a slot of its own: node * images + image.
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
from smallwits.solvers.induction import Table
from smallwits.solvers.levels import DRAW, ILLEGAL, Levels
from smallwits.solvers.symmetry import first_alike

WON, DRAWN, LOST, LINES, EXPLOITED, EXPECTED = range(FIGURES := 6)
"""Per slot and seat: three chances against a random player; the lines in which the best moves lose;
the greatest chance of a loss; and the expected result against a best response."""
IN_PLAY, BY_BEST_MOVES = range(2)
"""The worst result that any move of the policy allows, and the worst that its best moves do."""
SIGNS = tuple(SEATS.values())
ENDINGS = -ILLEGAL
"""The last rows of a ring stand for the ends of the game, where a negative node finds them."""


class Chunk(NamedTuple):
    """Some consecutive slots."""

    start: int
    states: State
    players: Tensor
    children: Tensor
    """[slots, moves]: the slot that each move leads to, or what `Levels.moves` has in its place."""
    scores: Tensor
    """[slots, moves]: the solver's."""
    original: Tensor
    """[slots]: the chunk's first row with the same state."""


def chunks(table: Table, task: str) -> Iterator[Chunk]:
    """From the end of the game to its start."""
    levels, symmetry = table.levels, table.levels.symmetry

    def chunk(nodes: range) -> Chunk:
        state, count = levels.states(nodes), len(symmetry)
        images, players = symmetry.images(state), levels.game.player(state).long()
        moves = levels.moves(state)
        slots = _slots(*(part.numpy() for part in (*moves, symmetry.moves, symmetry.seen_from)))
        scores = table.scores_of(moves.nodes, players).index_select(1, symmetry.moves.flatten())
        return Chunk(
            start=nodes.start * count,
            states=images.flatten(0, 1),
            players=players.repeat_interleave(count),
            children=torch.from_numpy(slots).flatten(0, 1),
            scores=scores.view(len(state) * count, -1),
            original=(first_alike(images) + count * torch.arange(len(state))[:, None]).flatten(),
        )

    return levels.backward(chunk, task, len(symmetry))


class BestResponse:
    """It keeps only the slots that a move can still lead to, in a ring."""

    def __init__(self, reach: int) -> None:
        """A move goes forward by fewer slots than `reach`."""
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
        """Works out the slots from `start` on, as a `Chunk` has them. Later ones come first."""
        arrays = (part.numpy() for part in (players, children, policy, best))
        _back_up(self.figures, self.worst, start, *arrays)


def count_losing_lines(table: Table, best: "MoveSets", sign: int) -> int:
    """In Python's integers, for a count past 2^53, where the ring's floats are rounded."""
    levels, images = table.levels, len(table.levels.symmetry)
    size, starts = levels.reach * images, np.array(levels.starts) * images
    ring = np.zeros(size + ENDINGS, object)
    ring[DRAW - sign] = 1
    for chunk in chunks(table, "Counting the losing lines"):
        slots, children = chunk.start + np.arange(len(chunk.states)), chunk.children.numpy()
        possible = best[slots].numpy() | (chunk.players != sign).numpy()[:, None]
        places = np.where(possible, np.where(children < 0, children, children % size), ILLEGAL)
        inside = starts[(slots[0] < starts) & (starts <= slots[-1])] - chunk.start
        for level in np.split(np.arange(len(slots)), inside)[::-1]:
            rows, moves = (places[level] != ILLEGAL).nonzero()
            firsts = np.searchsorted(rows, np.arange(len(level)))
            ring[slots[level] % size] = np.add.reduceat(ring[places[level][rows, moves]], firsts)
    return ring[0]


class MoveSets:
    """Some moves for each slot, as bits."""

    def __init__(self, levels: Levels) -> None:
        self.levels, self.moves = levels, levels.game.num_moves
        slots = len(levels.index) * len(levels.symmetry)
        self.bits = np.zeros((slots, -(-self.moves // 8)), np.uint8)

    def store(self, chunk: Chunk, moves: Tensor) -> None:
        self.bits[chunk.start : chunk.start + len(moves)] = np.packbits(moves.numpy(), axis=1)

    def __getitem__(self, slots: NDArray[np.int64]) -> Tensor:
        return torch.from_numpy(np.unpackbits(self.bits[slots], axis=1, count=self.moves)).bool()

    def at(self, state: State) -> Tensor:
        """[batch, moves]"""
        symmetry = self.levels.symmetry
        canonical, which = symmetry.canonical(state)
        image = symmetry.seen_from[which, symmetry.identity]
        return self[(self.levels.index.nodes(canonical) * len(symmetry) + image).numpy()]


@jit(nogil=True)
def _slots(
    nodes: NDArray[np.int64],
    images: NDArray[np.int64],
    originals: NDArray[np.int64],
    seen_from: NDArray[np.int64],
) -> NDArray[np.int64]:
    """[nodes, images, moves]. An image's moves follow from its node's, so the rules run once."""
    count, moves = originals.shape
    slots = np.empty((len(nodes), count, moves), np.int64)
    for row in range(len(nodes)):
        for image in range(count):
            for move in range(moves):
                child = nodes[row, originals[image, move]]
                if child >= 0:
                    child = child * count + seen_from[images[row, originals[image, move]], image]
                slots[row, image, move] = child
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
                at, weight = child if child < 0 else child % size, policy[row, move] if own else 1.0
                mass += weight
                for figure in (WON, DRAWN, LOST):
                    totals[figure] += weight * figures[at, seat, figure]
                if own:
                    totals[EXPLOITED] += weight * figures[at, seat, EXPLOITED]
                    totals[EXPECTED] += weight * figures[at, seat, EXPECTED]
                else:
                    totals[EXPLOITED] = max(totals[EXPLOITED], figures[at, seat, EXPLOITED])
                    totals[EXPECTED] = min(totals[EXPECTED], figures[at, seat, EXPECTED])
                if weight > 0:  # However small, where a product of chances would round to 0.
                    worst_played = min(worst_played, worst[at, seat, IN_PLAY])
                if best[row, move] or not own:
                    totals[LINES] += figures[at, seat, LINES]
                    worst_best = min(worst_best, worst[at, seat, BY_BEST_MOVES])
            # Dividing last leaves a sure result exact, however the policy was rounded.
            at = (start + row) % size
            for figure in range(FIGURES):
                is_mean = figure < LINES or (own and figure > LINES)
                figures[at, seat, figure] = totals[figure] / mass if is_mean else totals[figure]
            worst[at, seat, IN_PLAY], worst[at, seat, BY_BEST_MOVES] = worst_played, worst_best
