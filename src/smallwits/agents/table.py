"""The agent of Q-learning and SARSA: a table of Q values that grows as positions are met."""

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.solvers.index import ABSENT, Index

MAX_VALUES = 200_000_000


class TableAgent(Agent):
    """Plays the move of the highest value. In a position that it never met, all moves tie."""

    score_name = "value"

    def __init__(self, game: Game, symmetry: bool) -> None:
        self.game, self.symmetry = game, symmetry
        self.index = Index(game.initial(0, "cpu"))
        self.values = torch.zeros(1, game.num_moves)
        """A row for each position in `index`, with -inf at illegal moves, and then spare rows."""

    def value_indices(self, state: State) -> Tensor:
        """[batch, moves]: each move's index in the flattened table. New positions are added."""
        (key, columns), known = self._key(state), len(self.index)
        rows, count, width = self.index.add(key), len(self.index), self.game.num_moves
        if count * width > MAX_VALUES:
            raise UserError(
                f"the table has outgrown {MAX_VALUES:,} values; use a network, as learner=dqn does"
            )
        if count > len(self.values):
            self.values = torch.cat(
                [self.values[:known], torch.zeros(count + count // 2 - known, width)]
            )
        if count > known:
            self.values[known:count] = torch.where(
                self.game.legal_moves(self.index.states[known:]), 0, -torch.inf
            )
        return rows[:, None] * width + columns

    def scores(self, state: State) -> Tensor:
        key, columns = self._key(state)
        rows = self.index.find(key)[:, None]
        return self.values[rows, columns].where(rows != ABSENT, 0)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def _key(self, state: State) -> tuple[State, Tensor]:
        """The position under which the table stores `state`, and the table column of each move."""
        if not self.symmetry:
            return state, torch.arange(self.game.num_moves)
        key, moves = self.game.canonical(state)
        return key, moves.argsort(1)
