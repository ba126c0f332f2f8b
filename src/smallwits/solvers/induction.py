"""Backward induction: exact minimax over a state graph."""

from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from smallwits.core.game import Game, State
from smallwits.solvers.graph import StateGraph, state_graph


@dataclass(frozen=True)
class Solution:
    """What perfect play makes of every move. All fields are [nodes, moves]."""

    move_values: Tensor
    """For the player making the move: +1 win, 0 draw, -1 loss, -inf where illegal."""
    optimal: Tensor
    """The moves that keep the position's value, however slowly."""
    wins_at_once: Tensor


@lru_cache(maxsize=8)
def solve(graph: StateGraph) -> Solution:
    def for_mover(nodes: Tensor, values: Tensor) -> Tensor:
        return (graph.players[nodes, None] * values).masked_fill(~graph.legal[nodes], -torch.inf)

    values = graph.back_up(
        graph.outcomes, lambda nodes, after: graph.players[nodes] * for_mover(nodes, after).amax(1)
    )
    move_values = for_mover(torch.arange(len(graph), device="cpu"), values[graph.children])
    return Solution(
        move_values=move_values,
        optimal=graph.legal & (move_values == move_values.amax(1, keepdim=True)),
        wins_at_once=graph.is_finished[graph.children] & (move_values == 1),
    )


@dataclass(frozen=True)
class TableSolver:
    """The `Solver` of any game. One that is too large for a table has every move out of reach."""

    game: Game

    def move_values(self, state: State) -> Tensor:
        if self.game.large:
            return torch.where(self.game.legal_moves(state)[0], torch.nan, -torch.inf)
        graph = state_graph(self.game)
        return solve(graph).move_values[graph.nodes(state)[0]]
