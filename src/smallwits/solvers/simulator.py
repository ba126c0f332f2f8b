"""Playing a game by the fastest means: its state graph if it is small, or else its own rules.

Learners and agents go through a `Simulator`, so that the same code serves games of both sizes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import torch
from torch import Tensor

from smallwits.core.game import Game, Rules, State
from smallwits.solvers.graph import StateGraph, state_graph
from smallwits.solvers.limits import NoTableError

StateFunction: TypeAlias = Callable[[State], Tensor]
"""Takes a batch of states, and gives one result for each: [batch, ...]."""


@dataclass(frozen=True, eq=False)
class NodeTable:
    """A function of a state graph's nodes, stored as a table. Several nodes may share a row."""

    rows: Tensor
    row_of_node: Tensor

    def __call__(self, nodes: State) -> Tensor:
        return self.rows.index_select(0, self.row_of_node.index_select(0, nodes))

    def deduplicated(self) -> "NodeTable":
        """The same function, with each distinct row stored once."""
        rows, new_row = self.rows.unique(dim=0, return_inverse=True)
        return NodeTable(rows, new_row[self.row_of_node])


class Simulator:
    """The rules to play a game by, and the means to evaluate functions of its positions.

    With a graph, the states of `rules` are node numbers. Without one, they are the game's own.
    """

    def __init__(self, game: Game, graph: StateGraph | None = None) -> None:
        self.graph = graph
        self.rules: Rules = game if graph is None else graph

    @classmethod
    def fastest(cls, game: Game, device: torch.device | str) -> Self:
        """A simulator that uses the state graph, unless the game is too large to have one."""
        try:
            return cls(game, state_graph(game).to(device))
        except NoTableError:
            return cls(game)

    def from_game(self, state: State) -> State:
        """Convert the game's own states into states of `rules`."""
        return state if self.graph is None else self.graph.nodes(state)

    def tabulate(self, function: StateFunction, unfinished_only: bool = False) -> StateFunction:
        """Convert a function of the game's own states into a function of the states of `rules`.

        With a graph, `function` is called once, on all positions, and the result is a `NodeTable`.
        With `unfinished_only` it never sees a finished game, and the table has no answer for one.
        """
        if (graph := self.graph) is None:
            return function
        included = ~graph.is_finished if unfinished_only else torch.ones_like(graph.is_finished)
        return NodeTable(function(graph.states[included]), included.cumsum(0) - 1)

    def memoize(self, function: StateFunction) -> StateFunction:
        """Precompute a function of the states of `rules` for every node, if there is a graph."""
        if (graph := self.graph) is None:
            return function
        results = function(torch.arange(len(graph), device=graph.states.device))
        return lambda nodes: results.index_select(0, nodes)
