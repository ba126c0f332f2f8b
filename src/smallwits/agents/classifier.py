"""An agent that plays from a classifier's probability that each move is a good one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, lowest, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.game import Game, State

Predictor: TypeAlias = Callable[[Tensor], Tensor]
"""Takes a batch of features, and gives a model's predictions. Both are on the CPU."""

THRESHOLD = 0.5
"""A move counts as predicted to be good if its probability is above this."""


@dataclass
class ClassifierAgent(Agent):
    predict: Predictor
    game: Game
    encoding: Encoding
    move_rule: Literal["lowest", "win_then_lowest", "highest_score"]
    """`lowest` plays the lowest-numbered move that is predicted to be good, or the likeliest if
    none is. `win_then_lowest` first takes an immediate win. `highest_score` plays the likeliest."""
    score_name = "probability"

    def scores(self, state: State) -> Tensor:
        return self.encoding.from_shown(self.predict(self.encoding(state)), state)

    def policy(self, state: State) -> Tensor:
        scores, legal = self.scores(state), self.game.legal_moves(state)
        highest = argmax_mask(scores, legal)
        if self.move_rule == "highest_score":
            return normalize(highest)
        moves = _or_else(legal & (scores > THRESHOLD), highest)
        if self.move_rule == "win_then_lowest":
            outcomes = self.game.outcome(self.game.successors(state).flatten(0, 1)).view_as(legal)
            moves = _or_else(legal & (outcomes == self.game.player(state)[:, None]), moves)
        return lowest(moves).float()

    def as_traceable(self) -> Agent:
        return self


def _or_else(moves: Tensor, fallback: Tensor) -> Tensor:
    return torch.where(moves.any(1, keepdim=True), moves, fallback)
