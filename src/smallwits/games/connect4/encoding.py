"""The `columns` encoding: hand-designed features for a dense Connect Four network."""

from functools import cache

import torch
from torch import Tensor

from smallwits.core.encoding import Encoding
from smallwits.core.game import line_matrix
from smallwits.games.connect4.rules import ConnectFour

NEXT_CELLS = 3
O_WEIGHT = 5
OPEN_LINE_SUMS = (1, 2, 3, O_WEIGHT, 2 * O_WEIGHT, 3 * O_WEIGHT)
"""Summing a line with X as 1 and O as O_WEIGHT, these are the sums of a line that holds one, two or
three stones of one player and none of the other's.
"""
SATURATION = (6, 3, 1) * 2
"""For each entry of OPEN_LINE_SUMS, how many such lines through a cell give a feature of 1."""


class Columns(Encoding):
    """Encodes the stones and, for each empty cell, counts the lines of four through it that hold
    one, two or three stones of only one player.

    These features are repeated for the three lowest empty cells of each column, so that what the
    network learns about a move applies at any height.
    """

    def __init__(self, game: ConnectFour, mover_view: bool = False, symmetry: bool = False) -> None:
        # Overridden only for the type of `game`, from which the config check rejects other games.
        super().__init__(game, mover_view, symmetry)

    def features(self, cells: Tensor) -> Tensor:
        x, o = cells.clamp(min=0), -cells.clamp(max=0)
        empty, lines = 1 - x - o, line_matrix(self.game, cells.device).to(cells)
        # Uses in-place float operations, because a search spends a fifth of its time here.
        gaps = ((x + O_WEIGHT * o) @ lines)[:, None] - _column(OPEN_LINE_SUMS, cells.device)
        held = gaps.abs_().clamp_(max=1).neg_().add_(1)
        through = (held @ lines.T).div_(_column(SATURATION, cells.device))
        through.clamp_(max=1).mul_(empty[:, None])

        columns = self.game.num_moves
        free = empty.unflatten(1, (-1, columns)).sum(1, keepdim=True).long()
        rows = free - 1 - torch.arange(NEXT_CELLS, device=cells.device)[:, None]
        places = rows.clamp(min=0) * columns + torch.arange(columns, device=cells.device)
        exists = (rows >= 0).flatten(1).float()
        upcoming = through.gather(2, places.flatten(1)[:, None].expand(-1, len(SATURATION), -1))
        parts = x, o, through, upcoming * exists[:, None], exists, free & 1, cells.sum(1)[:, None]
        return torch.cat([part.flatten(1).float() for part in parts], dim=1)


@cache
@torch.inference_mode(False)  # The tensor is cached, so it must stay usable outside inference mode.
def _column(numbers: tuple[int, ...], device: torch.device) -> Tensor:
    """The numbers as a column vector. It is cached, because each copy to a GPU would stall it."""
    return torch.tensor(numbers, dtype=torch.float32, device=device)[:, None]
