"""An agent that looks up the value of each move."""

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.solvers.index import ABSENT, Index

MAX_VALUES = 200_000_000


class TableAgent(Agent):
    """In a position that it has never met, every move ties."""

    score_name = "value"

    def __init__(self, game: Game, symmetry: bool) -> None:
        self.game, self.symmetry = game, symmetry
        self.index = Index(game.initial(0, "cpu"))
        self.values = torch.zeros(1, game.num_moves)
        """A row for each position in the index, with -inf at illegal moves; then room for more."""

    def cells(self, state: State) -> Tensor:
        """[batch, moves]: each value's place in `values`, flattened. A new position gets a row."""
        (shown, columns), known = self._shown(state), len(self.index)
        rows, count, width = self.index.add(shown), len(self.index), self.game.num_moves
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
        shown, columns = self._shown(state)
        rows = self.index.find(shown)[:, None]
        return self.values[rows, columns].where(rows != ABSENT, 0)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def _shown(self, state: State) -> tuple[State, Tensor]:
        """The position as the table has it, and the column of each real move."""
        if not self.symmetry:
            return state, torch.arange(self.game.num_moves)
        shown, moves = self.game.canonical(state)
        return shown, moves.argsort(1)
