"""The seam between an encoding and a model that looks its patterns up."""

from abc import ABC, abstractmethod

from torch import Tensor


class Symbolic(ABC):
    """Its features are a number below `symbols` for each cell, and then the turn, 0 or 1."""

    symbols: int

    @abstractmethod
    def grid(self) -> tuple[int, int]:
        """The rows and columns of the cells."""

    @abstractmethod
    def images(self) -> Tensor:
        """[images, cells]: where each cell comes from, in each symmetry that only moves cells."""
