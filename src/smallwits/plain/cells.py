"""Turns tuples of integers into cells of 0 and 1, which any encoding can show a network."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

FEW_VALUES, MOST_VALUES = 3, 128


class CellCode(NamedTuple):
    """Each place of the tuple gets a cell for each of its values but the least: 1 from there up.

    That suits counts, and loses nothing for kinds, such as cards. A place with very many values is
    likely to be a bit mask, so it gets a cell for each bit.
    """

    places: Tensor
    thresholds: Tensor
    masks: Tensor
    """[cells]: a cell is 1 if the value at its place, under its mask, reaches its threshold."""

    @classmethod
    def covering(cls, rows: Tensor, is_sample: bool = False) -> Self:
        """A sample may lack a count's highest values, so its counts get their low bits too."""
        cells = []
        for place, column in enumerate(rows.T):
            values = column.unique().tolist()
            if len(values) <= MOST_VALUES:
                cells += [(place, value, -1) for value in values[1:]]
                if is_sample and len(values) > FEW_VALUES:
                    cells += [(place, 1, 1 << bit) for bit in range(8)]
            else:
                bits = min(63, max(-values[0], values[-1]).bit_length() + (values[0] < 0))
                cells += [(place, 1, 1 << bit) for bit in range(bits)]
        return cls(*torch.tensor(cells, dtype=torch.long).view(-1, 3).T)

    def cells(self, rows: Tensor) -> Tensor:
        return ((rows[:, self.places] & self.masks) >= self.thresholds).float()
