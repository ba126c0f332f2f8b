"""Phantom tic-tac-toe on 3x3 cells, of the classical kind, and numbered as in OpenSpiel."""

import torch
from torch import Tensor

from smallwits.games.phantom.rules import PhantomGame
from smallwits.games.tictactoe import TicTacToe


class PhantomTicTacToe(PhantomGame):
    def __init__(self) -> None:
        super().__init__(TicTacToe())

    def marks(self, view: Tensor) -> Tensor:
        """Three boards: the cells not known to be taken, O's, and X's."""
        return torch.stack([view == 0, view < 0, view > 0], dim=1)
