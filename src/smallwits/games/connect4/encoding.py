"""Connect Four's own encoding."""

from functools import cache

import torch
from torch import Tensor

from smallwits.core.encoding import Encoding
from smallwits.core.game import line_matrix
from smallwits.games.connect4.rules import ConnectFour

NEXT_CELLS = 3
O_WEIGHT = 5
HELD_ALONE = (1, 2, 3, O_WEIGHT, 2 * O_WEIGHT, 3 * O_WEIGHT)
"""With an X counting 1, the sums of the lines that one player holds alone."""
ENOUGH = (6, 3, 1) * 2
"""How many such lines through a cell make its feature 1."""


class Columns(Encoding):
    """The stones, and the open lines through each empty cell, by how far they have got.

    The lowest empty cells of each column come again by their order, so that what is learned about
    a move holds at every height.
    """

    def __init__(self, game: ConnectFour, mover_view: bool = False, symmetry: bool = False) -> None:
        super().__init__(game, mover_view, symmetry)  # The annotation refuses other games.

    def features(self, cells: Tensor) -> Tensor:
        x, o = cells.clamp(min=0), -cells.clamp(max=0)
        empty, lines = 1 - x - o, line_matrix(self.game, cells.device).to(cells)
        # In place and in floats, since a search spends a fifth of its time here.
        gaps = ((x + O_WEIGHT * o) @ lines)[:, None] - _column(HELD_ALONE, cells.device)
        held = gaps.abs_().clamp_(max=1).neg_().add_(1)
        through = (held @ lines.T).div_(_column(ENOUGH, cells.device))
        through.clamp_(max=1).mul_(empty[:, None])

        columns = self.game.num_moves
        free = empty.unflatten(1, (-1, columns)).sum(1, keepdim=True).long()
        rows = free - 1 - torch.arange(NEXT_CELLS, device=cells.device)[:, None]
        places = rows.clamp(min=0) * columns + torch.arange(columns, device=cells.device)
        exists = (rows >= 0).flatten(1).float()
        upcoming = through.gather(2, places.flatten(1)[:, None].expand(-1, len(ENOUGH), -1))
        parts = x, o, through, upcoming * exists[:, None], exists, free & 1, cells.sum(1)[:, None]
        return torch.cat([part.flatten(1).float() for part in parts], dim=1)


@cache
@torch.inference_mode(False)  # It outlives the search that first asks for it.
def _column(numbers: tuple[int, ...], device: torch.device) -> Tensor:
    """Made once, since a copy to a GPU makes it wait."""
    return torch.tensor(numbers, dtype=torch.float32, device=device)[:, None]
