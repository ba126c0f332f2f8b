"""Encodings of a board's cells as floats."""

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

    def line_matrix(self) -> Tensor:
        return line_matrix(self.game, torch.device("cpu"))


class Lines(OneHot):
    """One-hot cells, plus features of the lines that only one player has marks in.

    docs/encodings.md gives the layout.
    """

    def features(self, cells: Tensor) -> Tensor:
        lines = self.game.lines(cells)
        x, o = (lines > 0).sum(2), (lines < 0).sum(2)
        marks = torch.arange(1, lines.shape[2], device=cells.device)
        # A line is open if only one player has marks in it. Its kind is that player and the count.
        unopposed = torch.stack([x * (o == 0), o * (x == 0)], dim=2)
        is_open = (unopposed[..., None] == marks).flatten(2)
        totals = is_open.sum(1)
        # Count the open lines of each kind through each empty cell. Two or more make a fork.
        is_empty = (cells == 0)[:, :, None]
        through = (line_matrix(self.game, cells.device) @ is_open.float()) * is_empty
        forks = through >= 2
        parts = [is_open, through >= 1, forks, totals >= 1, totals >= 2, forks.any(1)]
        return torch.cat([super().features(cells), *(part.flatten(1) for part in parts)], dim=1)
