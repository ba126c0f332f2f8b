"""Within a round of self-play the weights stand still, so a position need be valued only once."""

import torch
from torch import Tensor

from smallwits.core.game import State
from smallwits.search import PolicyValueFunction
from smallwits.solvers.index import Index

MOST_NUMBERS = 2**24
"""Logits and values, at 4 bytes each. A full cache starts afresh."""


class EvaluationCache:
    """A `PolicyValueFunction`. Much of a search was searched a move ago, or in another game."""

    def __init__(self, policy_value: PolicyValueFunction, opening: State, moves: int) -> None:
        self.policy_value = policy_value
        self.index = Index(opening[:0].cpu())
        self.outputs = torch.empty(MOST_NUMBERS // (moves + 1), moves + 1)

    def __call__(self, state: State) -> tuple[Tensor, Tensor]:
        if len(state) > len(self.outputs):
            return self.policy_value(state)
        if len(self.index) + len(state) > len(self.outputs):
            self.index = Index(self.index.states[:0])
        known = len(self.index)
        nodes = self.index.add(state.cpu())
        if len(new := self.index.states[known:]):
            logits, values = self.policy_value(new.to(state.device))
            self.outputs[known : len(self.index)] = torch.cat([logits, values[:, None]], dim=1)
        outputs = self.outputs.index_select(0, nodes).to(state.device)
        return outputs[:, :-1], outputs[:, -1]
