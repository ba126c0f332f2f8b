"""Encodings for any Game."""

import torch
from torch import Tensor

from smallwits.core.encoding import Encoding
from smallwits.core.game import boards, line_matrix


class Signed(Encoding):
    """One number per cell: X is +1, O is -1, empty is 0."""

    def features(self, cells: Tensor) -> Tensor:
        return cells


class OneHot(Encoding):
    """Two numbers per cell, side by side: X is 1,0; O is 0,1; empty is 0,0."""

    def features(self, cells: Tensor) -> Tensor:
        return torch.stack([cells > 0, cells < 0], dim=2).flatten(1).float()


class Planes(Encoding):
    """Three boards, one after another: X's cells, O's, and the empty ones."""

    def features(self, cells: Tensor) -> Tensor:
        return torch.cat([cells > 0, cells < 0, cells == 0], dim=1).float()

    def planes_shape(self) -> tuple[int, int, int]:
        _, rows, columns = boards(self.game, self.game.initial(1, "cpu")).shape
        return 3, rows, columns


class Lines(OneHot):
    """One-hot cells, and the winning lines that a player holds alone, by how far they have got."""

    def features(self, cells: Tensor) -> Tensor:
        lines = self.game.lines(cells)
        x, o = (lines > 0).sum(2), (lines < 0).sum(2)
        marks = torch.arange(1, lines.shape[2], device=cells.device)
        held = (torch.stack([x * (o == 0), o * (x == 0)], dim=2)[..., None] == marks).flatten(2)
        # Two such lines through one empty cell are a fork.
        through = (line_matrix(self.game, cells.device) @ held.float()) * (cells == 0)[:, :, None]
        totals = held.sum(1)
        parts = [held, through >= 1, through >= 2, totals >= 1, totals >= 2, (through >= 2).any(1)]
        return torch.cat([super().features(cells), *(part.flatten(1) for part in parts)], dim=1)
