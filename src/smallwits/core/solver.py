"""The Solver seam."""

from typing import Protocol

from torch import Tensor

from smallwits.core.game import State


class Solver(Protocol):
    def move_values(self, state: State) -> Tensor:
        """What perfect play makes of each move of one position, for the mover: [moves].

        +1 is a win, 0 a draw and -1 a loss; -inf if the move is illegal, NaN if out of reach.
        """
