"""The input of a value network for each position: computed, or looked up in a small game."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from smallwits.core.encoding import Encoding
from smallwits.core.game import State
from smallwits.solvers.graph import GraphArrays
from smallwits.solvers.simulator import NodeTable, Simulator

ValueFunction: TypeAlias = Callable[[State], Tensor]
"""Takes a batch of positions, and gives their values for X: [batch], from -1 to 1."""


class EncodedPositions:
    """An encoding that takes the states of a simulator's `rules`, which may be node numbers."""

    def __init__(self, encoding: Encoding, simulator: Simulator) -> None:
        self.simulator, self.rules = simulator, simulator.rules
        self.side = simulator.tabulate(encoding.side)
        self.features = simulator.tabulate(encoding)
        if isinstance(self.features, NodeTable):
            # With `encoding.symmetry`, many positions have the same features.
            self.features = self.features.deduplicated()

    def predict(self, network: nn.Module, state: State) -> Tensor:
        """[batch]: the network's value of each position, for X."""
        if isinstance(self.features, NodeTable):  # Evaluate each distinct input once.
            outputs = network(self.features.rows).tanh()[:, 0]
            values = NodeTable(outputs, self.features.row_of_node)(state)
        else:
            values = network(self.features(state)).tanh()[:, 0]
        return values * self.side(state)

    def arrays(
        self,
    ) -> tuple[GraphArrays, NDArray[np.float32], NDArray[np.int64], NDArray[np.float32]]:
        """For Numba: the graph, the distinct inputs, and each node's input row and value sign."""
        graph, features = self.simulator.graph, self.features
        assert graph is not None and isinstance(features, NodeTable)
        sides = self.side(torch.arange(len(graph)))
        inputs = features.rows.contiguous()
        return graph.arrays(), inputs.numpy(), features.row_of_node.numpy(), sides.numpy()
