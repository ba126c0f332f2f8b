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
from smallwits.solvers.symmetry import first_alike


@dataclass(frozen=True)
class Table:
    """A solved game, and its `Solver`."""

    levels: Levels
    scores: Tensor
    """[nodes], for X."""

    @property
    def game_value(self) -> int:
        return int(self.scores[0].sign())

    @property
    def positions(self) -> int:
        return self.levels.positions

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
        """As `move_scores`, given the node that each move leads to."""
        arrays = self.scores.numpy(), children.numpy(), players.long().numpy()
        return torch.from_numpy(_move_scores(*arrays))

    def optimal(self, state: State) -> Tensor:
        """[batch, moves]: the moves that keep the position's value, however slowly."""
        values = values_of(self.move_scores(state))
        return argmax_mask(values, values.isfinite())

    def sample(self, count: int) -> State:
        """About so many unfinished positions, each as likely as any other, and always the same."""
        symmetry, states = self.levels.symmetry, self.levels.index.states
        pairs = len(states) * len(symmetry)
        drawn = np.random.default_rng(0).choice(pairs, min(count, pairs), replace=False)
        nodes, which = map(torch.from_numpy, np.divmod(drawn, len(symmetry)))
        images, rows = symmetry.images(states[nodes]), torch.arange(len(nodes))
        return images[rows, which][first_alike(images)[rows, which] == which]


def solve(levels: Levels) -> Table:
    def moves(nodes: range) -> tuple[int, Tensor, Tensor]:
        state = levels.states(nodes)
        return nodes.start, levels.moves(state).nodes, levels.game.player(state).long()

    scores = np.zeros(len(levels.index), np.int16)
    for first, children, players in levels.backward(moves, "Solving"):
        _back_up(scores, first, children.numpy(), players.numpy())
    return Table(levels, torch.from_numpy(scores))


@jit(nogil=True, inline="always")
def _move_score(scores: NDArray[np.int16], child: int, player: int) -> float:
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
