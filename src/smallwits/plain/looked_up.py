"""A game's rules as look-ups in its `GameGraph`. The tensors are on the CPU."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import Rules, State
from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Edges, GameGraph


class LookedUp(Rules):
    def __init__(self, graph: GameGraph) -> None:
        self.graph, self.edges, self.num_moves = graph, graph.edges, graph.num_moves

    def initial(self, batch: int, device: torch.device | str) -> State:
        return self.graph.states(np.zeros(batch, np.int64))

    def player(self, state: State) -> Tensor:
        return torch.from_numpy(self.edges.players[self._nodes(state)]).long()

    def legal_moves(self, state: State) -> Tensor:
        return torch.from_numpy(_legal(self.edges, self._nodes(state), self.num_moves))

    def step(self, state: State, move: Tensor) -> State:
        """An illegal move leaves its state as it is."""
        moves = move.contiguous().numpy()
        return self.graph.states(_children(self.edges, self._nodes(state), moves))

    def outcome(self, state: State) -> Tensor:
        return torch.from_numpy(self.graph.outcomes[self._nodes(state)])

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        outcomes, chances = _chances(self.edges, self._nodes(state))
        return torch.from_numpy(outcomes), torch.from_numpy(chances)

    def observe(self, state: State) -> Tensor:
        rows = torch.from_numpy(self.graph.information_of[self._nodes(state)])
        return self.graph.information.states.index_select(0, rows)[:, 1:].long()

    def _nodes(self, state: State) -> NDArray[np.int64]:
        return self.graph.index.nodes(state).numpy()


@jit(nogil=True)
def _legal(edges: Edges, nodes: NDArray[np.int64], num_moves: int) -> NDArray[np.bool_]:
    legal = np.zeros((len(nodes), num_moves), np.bool_)
    for row, node in enumerate(nodes):
        if edges.players[node]:
            for edge in range(edges.first[node], edges.first[node + 1]):
                legal[row, edges.moves[edge]] = True
    return legal


@jit(nogil=True)
def _children(
    edges: Edges, nodes: NDArray[np.int64], moves: NDArray[np.int64]
) -> NDArray[np.int64]:
    children = nodes.copy()
    for row, node in enumerate(nodes):
        for edge in range(edges.first[node], edges.first[node + 1]):
            if edges.moves[edge] == moves[row]:
                children[row] = edges.children[edge]
    return children


@jit(nogil=True)
def _chances(
    edges: Edges, nodes: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    shape = len(nodes), (edges.first[nodes + 1] - edges.first[nodes]).max()
    outcomes, chances = np.zeros(shape, np.int64), np.zeros(shape)
    for row, node in enumerate(nodes):
        for column, edge in enumerate(range(edges.first[node], edges.first[node + 1])):
            outcomes[row, column], chances[row, column] = edges.moves[edge], edges.chances[edge]
    return outcomes, chances
