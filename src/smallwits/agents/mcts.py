"""Plain MCTS, with no network: uniform priors, and one random playout to value each position."""

from typing import Self

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.bounds import MAX_SIMULATIONS
from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.search import search
from smallwits.search.playouts import playout_values
from smallwits.search.trees import SearchSettings

SETTINGS = SearchSettings(c_puct=5.0, fpu_reduction=0.0, trusted_visit_ratio=1.0)
"""One playout is a noisy value, so the search explores widely and plays its most visited move."""


class MCTSAgent(Agent):
    score_name = "value"

    def __init__(self, game: Game, simulations: int = 100) -> None:
        if not 0 <= simulations <= MAX_SIMULATIONS:
            raise UserError(f"simulations={simulations} is not from 0 to {MAX_SIMULATIONS:,}")
        self.game, self.simulations, self.effort = game, simulations, 1 + simulations
        self.best_name = f"its best move after {simulations:,} simulations"

    def as_searcher(self) -> Self:
        return self

    def with_simulations(self, simulations: int) -> Agent:
        return MCTSAgent(self.game, simulations)

    def scores(self, state: State) -> Tensor:
        return self.opinion(state)[0]

    def policy(self, state: State) -> Tensor:
        return normalize(self.opinion(state)[1])

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        found = search(self.game, self._policy_value, state, self.simulations, SETTINGS)
        best = argmax_mask(found.action_scores(SETTINGS), self.game.legal_moves(state))
        return found.tried_values, best

    def _policy_value(self, state: State) -> tuple[Tensor, Tensor]:
        return torch.zeros(len(state), self.game.num_moves), playout_values(self.game, state)
