"""Caches the network's outputs for one batch of self-play games, while its weights are fixed."""

import torch
from torch import Tensor

from smallwits.core.game import State
from smallwits.search import PolicyValueFunction
from smallwits.solvers.index import Index

MAX_FLOATS = 2**24
"""The most logits and values that the cache holds (64 MB). When it is full, it is emptied."""


class EvaluationCache:
    """Wraps a `PolicyValueFunction` so that each position is evaluated only once.

    Many positions of a search were already evaluated for the previous move, or in another game.
    """

    def __init__(self, policy_value: PolicyValueFunction, opening: State, moves: int) -> None:
        self.policy_value = policy_value
        self.index = Index(opening[:0].cpu())
        self.outputs = torch.empty(MAX_FLOATS // (moves + 1), moves + 1)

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
