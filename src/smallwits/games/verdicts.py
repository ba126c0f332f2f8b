"""What perfect play makes of each move in one position, by whichever solver suits the game."""

from functools import cache, singledispatch

import torch
from torch import Tensor

from smallwits.games.connect4 import ConnectFour
from smallwits.games.connect4_solver import Solver
from smallwits.games.game import Game, State
from smallwits.games.graph import state_graph
from smallwits.games.solver import solve

EFFORT = 2_000_000
"""Positions searched per move: a few tenths of a second. An opening can take minutes."""


@singledispatch
def move_values(game: Game, state: State) -> Tensor:
    """[moves] for the mover: +1 win, 0 draw, -1 loss, -inf if illegal, NaN if out of reach."""
    if game.large:
        return torch.where(game.legal_moves(state)[0], torch.nan, -torch.inf)
    graph = state_graph(game)
    return solve(graph).move_values[graph.nodes(state)[0]]


@move_values.register
def _(game: ConnectFour, state: State) -> Tensor:
    return _shared_solver().move_values(state, EFFORT)


_shared_solver = cache(Solver)
