"""Positions as a value network meets them: computed for any game, looked up for a small one."""

from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor, nn

from smallwits.core.encoding import Encoding
from smallwits.core.game import Rules, State
from smallwits.optim.losses import Loss
from smallwits.solvers.graph import StateGraph

ValueFunction: TypeAlias = Callable[[State], Tensor]
"""Positions -> [batch] values for X, from -1 to 1."""


class Positions:
    """The rules to play by, and each state's features and value."""

    def __init__(self, encoding: Encoding) -> None:
        self.rules: Rules = encoding.game
        self.encoding = encoding

    def from_game(self, state: State) -> State:
        """The game's own states, as `rules` writes them."""
        return state

    def features(self, state: State) -> Tensor:
        return self.encoding(state)

    def side(self, state: State) -> Tensor:
        return self.encoding.side(state)

    def predict(self, network: nn.Module, state: State) -> Tensor:
        return Loss.VALUE.predict(network(self.features(state)))[:, 0] * self.side(state)

    def memoise(self, value: ValueFunction) -> ValueFunction:
        return value


class TabulatedPositions(Positions):
    """The same by look-up, for a game that fits in a table. States are the graph's nodes."""

    def __init__(self, encoding: Encoding, graph: StateGraph) -> None:
        super().__init__(encoding)
        self.rules = self.graph = graph
        self.sides = encoding.side(graph.states)
        # With symmetry on, many positions look alike, and the network is asked once for all.
        self.inputs, self.input_of = encoding(graph.states).unique(dim=0, return_inverse=True)

    def from_game(self, state: State) -> State:
        return self.graph.nodes(state)

    def features(self, state: State) -> Tensor:
        return self.inputs.index_select(0, self.input_of.index_select(0, state))

    def side(self, state: State) -> Tensor:
        return self.sides.index_select(0, state)

    def predict(self, network: nn.Module, state: State) -> Tensor:
        values = Loss.VALUE.predict(network(self.inputs))[:, 0]
        return values.index_select(0, self.input_of.index_select(0, state)) * self.side(state)

    def memoise(self, value: ValueFunction) -> ValueFunction:
        table = value(torch.arange(len(self.graph), device=self.sides.device))
        return lambda state: table.index_select(0, state)
