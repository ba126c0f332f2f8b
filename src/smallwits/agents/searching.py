"""An agent that searches, guided by a network's move priors and position values."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import torch
from pydantic import Field
from torch import Tensor, nn

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.bounds import MAX_SIMULATIONS, NonNegative, Simulations
from smallwits.core.encoding import Encoding
from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.search import PolicyValueFunction, SearchResult, search
from smallwits.search.mcts import DEFAULT_SETTINGS
from smallwits.search.trees import SearchSettings


@dataclass
class SearchAgent(Agent):
    """Plays by MCTS, or with `simulations=0` by the network's likeliest move.

    A move that the search never tried scores NaN. conf/player/search.yaml explains the keys.
    """

    network: nn.Module
    game: Game
    encoding: Encoding
    simulations: Simulations
    device: str = "cpu"
    c_puct: NonNegative = DEFAULT_SETTINGS.c_puct
    fpu_reduction: NonNegative = DEFAULT_SETTINGS.fpu_reduction
    root_floor: NonNegative = DEFAULT_SETTINGS.root_floor
    trusted_visit_ratio: Annotated[float, Field(ge=1)] = DEFAULT_SETTINGS.trusted_visit_ratio
    visit_bonus: NonNegative = DEFAULT_SETTINGS.visit_bonus

    def __post_init__(self) -> None:
        if not 0 <= self.simulations <= MAX_SIMULATIONS:
            raise UserError(f"simulations={self.simulations} is not from 0 to {MAX_SIMULATIONS:,}")
        self.effort = 1 + self.simulations
        self.score_name = "value" if self.simulations else "probability"
        self.best_name = (
            f"its best move after {self.simulations:,} simulations"
            if self.simulations
            else "its network's first choice"
        )

    @property
    def settings(self) -> SearchSettings:
        # Always floats, so that Numba compiles the search only once.
        return SearchSettings(
            c_puct=float(self.c_puct),
            fpu_reduction=float(self.fpu_reduction),
            root_floor=float(self.root_floor),
            trusted_visit_ratio=float(self.trusted_visit_ratio),
            visit_bonus=float(self.visit_bonus),
        )

    def as_searcher(self) -> Self:
        return self

    def as_traceable(self) -> Self:
        return self.with_simulations(0)

    def with_simulations(self, simulations: int) -> Self:
        return replace(self, simulations=simulations)

    @torch.no_grad()
    def policy_value(self, state: State) -> tuple[Tensor, Tensor]:
        """The network's logits, [batch, moves], and its value for the player to move, [batch]."""
        raw = self.network(self.encoding(state))
        shown, value = raw[:, :-1], raw[:, -1].tanh()
        return self.encoding.from_shown(shown, state), value

    def search(self, state: State, policy_value: PolicyValueFunction) -> SearchResult:
        """Search from each position. `policy_value` is the agent's own, or a cache around it."""
        roots = state.to(self.device)
        return search(self.game, policy_value, roots, self.simulations, self.settings)

    def scores(self, state: State) -> Tensor:
        return self.opinion(state)[0]

    def position_values(self, state: State) -> Tensor:
        return self.policy_value(state.to(self.device))[1].to(state.device)

    def policy(self, state: State) -> Tensor:
        return normalize(self.opinion(state)[1])

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        legal = self.game.legal_moves(state)
        if self.simulations:
            found = self.search(state, self.policy_value)
            action_scores = found.action_scores(self.settings).to(state.device)
            return found.tried_values.to(state.device), argmax_mask(action_scores, legal)
        logits = self.policy_value(state.to(self.device))[0].to(state.device)
        probabilities = logits.where(legal, -torch.inf).softmax(1)
        return probabilities, argmax_mask(probabilities, legal)
