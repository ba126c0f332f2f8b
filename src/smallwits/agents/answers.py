"""A store of an agent's answers by position, so that it need not be asked twice."""

import torch
from torch import Tensor

from smallwits.core.game import State
from smallwits.solvers.index import ABSENT, Index


class Answers:
    """Maps batches of positions to the agent's policy and best moves, [batch, moves] each."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._parts: list[Tensor] = []

    def __len__(self) -> int:
        return len(self._index or ())

    def has(self, state: State) -> Tensor:
        """[batch]: True where an answer is stored for the position."""
        if self._index is None:
            return torch.zeros(len(state), dtype=torch.bool)
        return self._index.find(state) != ABSENT

    def __getitem__(self, state: State) -> tuple[Tensor, Tensor]:
        assert self._index
        nodes = self._index.nodes(state)
        policy, best = (part.index_select(0, nodes) for part in self._parts)
        return policy, best

    def __setitem__(self, state: State, answer: tuple[Tensor, Tensor]) -> None:
        if self._index is None:
            self._index, self._parts = Index(state[:0]), [part[:0] for part in answer]
        nodes = self._index.add(state)
        if len(self) > len(self._parts[0]):
            room = len(self), answer[0].shape[1]
            self._parts = [torch.cat([part, part.new_empty(room)]) for part in self._parts]
        for part, new in zip(self._parts, answer, strict=True):
            part[nodes] = new.to(part.dtype)
