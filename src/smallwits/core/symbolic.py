"""What an n-tuple network needs from its encoding."""

from abc import ABC, abstractmethod

from torch import Tensor


class Symbolic(ABC):
    """An encoding with one whole number for each cell, and then 0 if X is to move or 1 if O is."""

    symbols: int
    """How many values a cell can take. They run from 0 to `symbols - 1`."""

    @abstractmethod
    def grid(self) -> tuple[int, int]:
        """The number of rows and columns of the board."""

    @abstractmethod
    def cell_permutations(self) -> Tensor:
        """[symmetries, cells]: the cell whose contents each cell gets under each symmetry.

        A symmetry that does more than rearrange cells, such as swapping colours, is left out.
        """
