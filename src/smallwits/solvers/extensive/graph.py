"""Every state of a game, with its moves and its information states, as flat arrays.

An *information state* is a player and an observation: all that a decision may depend on. Each has a
*slot* for each of its legal moves, and a *policy* is an array with a probability for every slot.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import State
from smallwits.core.traits import Traits
from smallwits.solvers.index import Index, first_places

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[np.signedinteger]


class Edges(NamedTuple):
    """The part of a graph that Numba kernels take. Node 0 is the opening."""

    players: NDArray[np.int8]
    """[nodes]: +1 for X, -1 for O, 0 for chance."""
    first: Numbers
    """[nodes + 1]: the edges of node n are first[n] up to first[n + 1]. An ending has none."""
    first_slots: Numbers
    """[nodes]: where a player moves, the slot of the node's first edge. Its others follow."""
    moves: NDArray[np.int64]
    children: Numbers
    chances: Floats


class Components(NamedTuple):
    """The nodes, grouped so that each cycle lies within a group. No edge leads to a later group."""

    order: Numbers
    starts: Numbers
    has_cycles: bool


@dataclass(frozen=True, eq=False)
class GameGraph:
    num_moves: int
    dtype: torch.dtype
    index: Index
    edges: Edges
    outcomes: Floats
    """[nodes]: what X wins. It is 0 where the game goes on."""
    information: Index
    """Numbers the information states, so that each comes after those that lead to it."""
    information_of: Numbers
    """[nodes]: the node's information state, or -1 if no player has a move."""
    examples: Numbers
    """[information states]: the first node of each."""
    slots: Numbers
    """[information states + 1]: the first slot of each."""

    def states(self, nodes: NDArray[np.integer]) -> State:
        return self.index.states[torch.from_numpy(nodes).long()].to(self.dtype)

    @cached_property
    def traits(self) -> Traits:
        return Traits(
            chance=bool((self.edges.players == 0).any()),
            hidden=len(self.examples) < int((self.information_of >= 0).sum()),
            payoffs=bool((self.outcomes != np.sign(self.outcomes)).any()),
            cycles=self.components.has_cycles,
        )

    @cached_property
    def stake(self) -> float:
        return float(np.abs(self.outcomes).max()) or 1.0

    @cached_property
    def unit(self) -> float:
        """A typical pay-off, by which to judge rounding. Most may be huge penalties."""
        sizes = np.unique(np.abs(self.outcomes[self.outcomes != 0]))
        if not len(sizes):
            return 1.0
        # The smallest caps the median, but not below 1, since it may be only a rounding error.
        return float(min(sizes[(len(sizes) - 1) // 2], max(1, 1000 * sizes[0])))

    @cached_property
    def components(self) -> Components:
        from scipy.sparse import csgraph, csr_array  # Slow to import, and seldom needed.

        edges, nodes = self.edges, len(self.index)
        matrix = csr_array((edges.chances, edges.children, edges.first), (nodes, nodes), copy=True)
        matrix.sum_duplicates()  # The search never ends if two edges join the same nodes.
        count, labels = csgraph.connected_components(matrix, connection="strong")
        # SciPy numbers components as its search leaves them, but does not promise to.
        assert (labels[edges.children] <= labels.repeat(np.diff(edges.first))).all()
        # Within a component the later nodes go first, since most moves lead to those.
        order = nodes - 1 - labels[::-1].argsort(kind="stable")
        starts = np.append(0, np.bincount(labels).cumsum())
        has_cycles = count < nodes or bool(matrix.diagonal().any())
        return Components(order.astype(np.int32), starts.astype(np.int32), has_cycles)

    @cached_property
    def owners(self) -> Numbers:
        """[slots]: the information state of each."""
        return np.arange(len(self.examples), dtype=np.int32).repeat(np.diff(self.slots))

    @cached_property
    def slot_edges(self) -> Numbers:
        """[slots]: the edge that each is, at the example of its information state."""
        offsets = self.edges.first[self.examples] - self.slots[:-1]
        return offsets[self.owners] + np.arange(self.slots[-1], dtype=np.int32)

    @cached_property
    def slot_moves(self) -> NDArray[np.int64]:
        return self.edges.moves[self.slot_edges]

    @cached_property
    def slot_players(self) -> NDArray[np.int8]:
        return self.edges.players[self.examples][self.owners]

    def normalized(self, weights: Floats) -> Floats:
        """A policy in proportion to the weights. It is uniform where they are all 0."""
        weights = np.where(np.bincount(self.owners, weights)[self.owners] > 0, weights, 1)
        return weights / np.bincount(self.owners, weights)[self.owners]

    def as_table(self, policy: Floats) -> Tensor:
        """[information states, moves]"""
        table = np.zeros((len(self.examples), self.num_moves))
        table[self.owners, self.slot_moves] = policy
        return torch.from_numpy(table)

    def masked(self, state: State) -> State:
        """For each state, the example of its information state. That gives nothing hidden away."""
        return self.states(self.examples[self.information_of[self.index.nodes(state).numpy()]])

    def path_to(self, node: int) -> list[int]:
        """The edges by which the walk first came to a node."""
        path = []
        while node:
            path.append(edge := int(self._first_arrivals[node]))
            node = self.parent(edge)
        return path[::-1]

    def parent(self, edge: int) -> int:
        return int(self.edges.first.searchsorted(np.int32(edge), side="right")) - 1

    @cached_property
    def _first_arrivals(self) -> NDArray[np.int64]:
        return first_places(self.edges.children, len(self.index))
