"""An agent that searches, guided by a network's move priors and position values."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from smallwits.agents.agent import Agent, normalize, argmax_mask
from smallwits.bounds import MAX_SIMULATIONS, Simulations
from smallwits.encodings import Encoding
from smallwits.errors import UserError
from smallwits.games import Game, State
from smallwits.models.heads import Loss
from smallwits.search import SearchResult, search


@dataclass
class SearchAgent(Agent):
    """With no simulations it plays the network's likeliest move. An untried move scores NaN."""

    network: nn.Module
    game: Game
    encoding: Encoding
    simulations: Simulations
    device: str = "cpu"

    def __post_init__(self) -> None:
        if not 0 <= self.simulations <= MAX_SIMULATIONS:
            raise UserError(f"simulations={self.simulations} is not from 0 to {MAX_SIMULATIONS:,}")
        self.score_name = "value" if self.simulations else "probability"
        self.best_name = (
            f"its best move after {self.simulations:,} simulations"
            if self.simulations
            else "its network's first choice"
        )

    def with_simulations(self, simulations: int) -> Self:
        return replace(self, simulations=simulations)

    @torch.no_grad()
    def judge(self, state: State) -> tuple[Tensor, Tensor]:
        """The moves' logits, and the value for the player to move."""
        shown, value = Loss.policy_and_value(self.network(self.encoding(state)))
        return shown.scatter(1, self.encoding.shown_moves(state), shown), value

    def search(self, state: State) -> SearchResult:
        return search(self.game, self.judge, state.to(self.device), self.simulations)

    def scores(self, state: State) -> Tensor:
        return self.opinion(state)[0]

    def policy(self, state: State) -> Tensor:
        return normalize(self.opinion(state)[1])

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        legal = self.game.legal_moves(state)
        if self.simulations:
            found = self.search(state)
            scores = found.values.where(found.proven | (found.visits > 0), torch.nan)
            return scores.to(state.device), argmax_mask(found.action_scores.to(state.device), legal)
        logits = self.judge(state.to(self.device))[0].to(state.device)
        chances = logits.where(legal, -torch.inf).softmax(1)
        return chances, argmax_mask(chances, legal)
