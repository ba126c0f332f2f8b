"""Encodings for any Game."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from smallwits.games import Game, State


class Encoding(ABC):
    """Turns a board's cells into a network's input.

    With `mover_view` the player to move is always shown as X, so the network's value is that
    player's. With `symmetry` every image of a position is shown as the same one.
    """

    def __init__(self, game: Game, mover_view: bool = False, symmetry: bool = False) -> None:
        self.game = game
        self.mover_view = mover_view
        self.symmetry = symmetry

    @abstractmethod
    def features(self, cells: Tensor) -> Tensor:
        """[batch, cells] of +1, -1 and 0 -> [batch, width] floats."""

    def __call__(self, state: State) -> Tensor:
        shown = self.game.canonical(state)[0] if self.symmetry else state
        return self.features(self.game.cells(shown) * self.side(state)[:, None])

    def side(self, state: State) -> Tensor:
        """From whose side the position is shown: [batch], +1 for X and -1 for O."""
        player = self.game.player(state).float()
        return player if self.mover_view else torch.ones_like(player)

    def shown_moves(self, state: State) -> Tensor:
        """[batch, moves]: the real move behind each move of the position as it is shown."""
        if self.symmetry:
            return self.game.canonical(state)[1]
        return torch.arange(self.game.num_moves, device=state.device).expand(len(state), -1)

    @property
    def width(self) -> int:
        return self(self.game.initial(1, "cpu")).shape[1]


class Signed(Encoding):
    """One number per cell: X is +1, O is -1, empty is 0."""

    def features(self, cells: Tensor) -> Tensor:
        return cells


class OneHot(Encoding):
    """Two numbers per cell, side by side: X is 1,0; O is 0,1; empty is 0,0."""

    def features(self, cells: Tensor) -> Tensor:
        return torch.stack([cells > 0, cells < 0], dim=2).flatten(1).float()


class Lines(OneHot):
    """One-hot cells, and the winning lines that a player holds alone, by how far they have got."""

    def features(self, cells: Tensor) -> Tensor:
        lines = self.game.lines(cells)
        x, o = (lines > 0).sum(2), (lines < 0).sum(2)
        marks = torch.arange(1, lines.shape[2], device=cells.device)
        held = (torch.stack([x * (o == 0), o * (x == 0)], dim=2)[..., None] == marks).flatten(2)
        crosses = self.game.lines(torch.eye(cells.shape[1], device=cells.device)).sum(2)
        # Two such lines through one empty cell are a fork.
        through = (crosses @ held.float()) * (cells == 0)[:, :, None]
        totals = held.sum(1)
        parts = [held, through >= 1, through >= 2, totals >= 1, totals >= 2, (through >= 2).any(1)]
        return torch.cat([super().features(cells), *(part.flatten(1) for part in parts)], dim=1)
