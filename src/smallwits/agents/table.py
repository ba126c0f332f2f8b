"""The agent of Q-learning and SARSA: a table of Q values that grows as positions are met."""

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, information_states
from smallwits.solvers.extensive.walk import survey_of
from smallwits.solvers.index import ABSENT, Index

MAX_VALUES = 200_000_000


class TableAgent(Agent):
    """Plays the move of the highest value. In a position that it never met, all moves tie."""

    score_name = "value"

    def __init__(self, game: Game, symmetry: bool) -> None:
        self.game, self.symmetry = game, symmetry
        decision = survey_of(game).decisions[:1] if game.traits.hidden else game.initial(1, "cpu")
        self.index = Index(self._key(decision)[0][:0])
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
            new, columns = rows >= known, columns.expand(len(state), -1)
            blank = torch.where(self.game.legal_moves(state[new]), 0, -torch.inf)
            self.values[rows[new, None], columns[new]] = blank
        return rows[:, None] * width + columns

    def scores(self, state: State) -> Tensor:
        key, columns = self._key(state)
        rows = self.index.find(key)[:, None]
        return self.values[rows, columns].where(rows != ABSENT, 0)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def _key(self, state: State) -> tuple[State, Tensor]:
        """The position under which the table stores `state`, and the table column of each move."""
        if self.game.traits.hidden:
            return information_states(self.game, state), torch.arange(self.game.num_moves)
        if not self.symmetry:
            return state, torch.arange(self.game.num_moves)
        key, moves = self.game.canonical(state)
        return key, moves.argsort(1)
