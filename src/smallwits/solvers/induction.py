"""Backward induction: exact minimax over every position."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.agent import argmax_mask
from smallwits.core.game import State
from smallwits.core.solver import WIN, values_of
from smallwits.runtime.jit import jit
from smallwits.solvers import limits
from smallwits.solvers.levels import DRAW, ILLEGAL, Levels
from smallwits.solvers.size import Size
from smallwits.solvers.symmetry import first_alike


@dataclass(frozen=True)
class SolutionTable:
    """The score of every unfinished position under perfect play. It is also a `Solver`."""

    levels: Levels
    scores: Tensor
    """[nodes]: from X's point of view, on the scale of `Solver.move_scores`."""

    @property
    def game_value(self) -> int:
        """The result for X under perfect play: +1, 0 or -1."""
        return int(self.scores[0].sign())

    @property
    def positions(self) -> int:
        """The number of unfinished positions. Symmetric positions each count."""
        return self.levels.positions

    @property
    def size(self) -> Size:
        return Size.of_count(self.positions)

    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        game = self.levels.game
        scores = [
            self.scores_of(self.levels.moves(part).nodes, game.player(part))
            for part in state.cpu().split(limits.chunk_size(game))
        ]
        return torch.cat(scores).to(state.device)

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        return self.move_scores(state).amax(1)

    def scores_of(self, children: Tensor, players: Tensor) -> Tensor:
        """Like `move_scores`, but from the node that each move leads to and the player to move."""
        arrays = self.scores.numpy(), children.numpy(), players.long().numpy()
        return torch.from_numpy(_move_scores(*arrays))

    def optimal(self, state: State) -> Tensor:
        """[batch, moves]: True for the moves that keep the win/draw/loss value, however slowly."""
        values = values_of(self.move_scores(state))
        return argmax_mask(values, values.isfinite())

    def sample(self, count: int) -> State:
        """A fixed uniform sample of about `count` unfinished positions, without repeats."""
        symmetry, states = self.levels.symmetry, self.levels.index.states
        pairs = len(states) * len(symmetry)
        drawn = np.random.default_rng(0).choice(pairs, min(count, pairs), replace=False)
        nodes, which = map(torch.from_numpy, np.divmod(drawn, len(symmetry)))
        equivalents, rows = symmetry.equivalents(states[nodes]), torch.arange(len(nodes))
        # Several symmetries may give the same position. Accepting only the first keeps it uniform.
        return equivalents[rows, which][first_alike(equivalents)[rows, which] == which]


def solve(levels: Levels) -> SolutionTable:
    """Scores every node, from the end of the game back to its start."""

    def moves(nodes: range) -> tuple[int, Tensor, Tensor]:
        state = levels.states(nodes)
        return nodes.start, levels.moves(state).nodes, levels.game.player(state).long()

    scores = np.zeros(len(levels.index), np.int16)
    for first, children, players in levels.in_chunks(moves, "Solving", backward=True):
        _back_up(scores, first, children.numpy(), players.numpy())
    return SolutionTable(levels, torch.from_numpy(scores))


@jit(nogil=True, inline="always")
def _move_score(scores: NDArray[np.int16], child: int, player: int) -> float:
    """The mover's score for a move to `child`, which is a node, ILLEGAL, or a result's code."""
    if child == ILLEGAL:
        return -np.inf
    score = player * (scores[child] if child >= 0 else (child - DRAW) * WIN)
    return score - np.sign(score)


@jit(nogil=True)
def _move_scores(
    scores: NDArray[np.int16], children: NDArray[np.int64], players: NDArray[np.int64]
) -> NDArray[np.float32]:
    found = np.empty(children.shape, np.float32)
    for row in range(len(children)):
        for move in range(children.shape[1]):
            found[row, move] = _move_score(scores, children[row, move], players[row])
    return found


@jit(nogil=True)
def _back_up(
    scores: NDArray[np.int16], first: int, children: NDArray[np.int64], players: NDArray[np.int64]
) -> None:
    for row in range(len(children) - 1, -1, -1):
        best = -np.inf
        for move in range(children.shape[1]):
            best = max(best, _move_score(scores, children[row, move], players[row]))
        scores[first + row] = players[row] * best
