"""Position -> features."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from smallwits.cribbage import Cribbage, card_features
from smallwits.cribbage.show import RANK_COUNTS
from smallwits.games import ConnectFour, Game, State
from smallwits.games.connect4 import COLUMNS, ROWS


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


class Columns(Encoding):
    """Connect Four: the stones, and the open lines through each empty cell, by how far they are.

    The lowest empty cells of each column come again by their order, so that what is learned about
    a move holds at every height.
    """

    LOWEST = 3

    def __init__(self, game: ConnectFour, mover_view: bool = False, symmetry: bool = False) -> None:
        super().__init__(game, mover_view, symmetry)
        self.crosses = game.lines(torch.eye(ROWS * COLUMNS)).sum(2)
        # With an X counting 1 and an O 5, these are the sums of lines that one player holds alone.
        self.held_alone = torch.tensor([1.0, 2, 3, 5, 10, 15])[:, None]
        self.enough = torch.tensor([6.0, 3, 1] * 2)[:, None]

    def features(self, cells: Tensor) -> Tensor:
        crosses, held_alone, enough = (
            t.to(cells) for t in (self.crosses, self.held_alone, self.enough)
        )
        x, o = cells.clamp(min=0), -cells.clamp(max=0)
        empty = 1 - x - o
        held = (((x + 5 * o) @ crosses)[:, None] - held_alone).abs_().clamp_(max=1).neg_().add_(1)
        through = (held @ crosses.T).div_(enough).clamp_(max=1).mul_(empty[:, None])

        free = empty.view(-1, ROWS, COLUMNS).sum(1, keepdim=True).long()
        rows = free - 1 - torch.arange(self.LOWEST, device=cells.device)[:, None]
        places = (rows.clamp(min=0) * COLUMNS + torch.arange(COLUMNS, device=cells.device)).flatten(
            1
        )
        exists = (rows >= 0).flatten(1).float()
        lowest = through.gather(2, places[:, None].expand(-1, len(enough), -1)) * exists[:, None]
        parts = x, o, through, lowest, exists, free & 1, cells.sum(1, keepdim=True)
        return torch.cat([part.flatten(1).float() for part in parts], dim=1)


class RankCounts:
    """Four cribbage cards as 13 counts by rank, over 4; with `dealer`, a 14th says who deals."""

    def __init__(self, game: Cribbage, dealer: bool = False) -> None:
        self.dealer = dealer
        self.width = 13 + dealer

    def __call__(self, rank_sets: Tensor, dealer: Tensor) -> Tensor:
        counts = (torch.from_numpy(RANK_COUNTS) / 4)[rank_sets]
        return torch.cat([counts, dealer[:, None]], dim=1) if self.dealer else counts


class CardFeatures:
    """A cribbage pegging decision, as a row for each card that could be laid."""

    width = card_features.WIDTH
    __call__ = staticmethod(card_features.card_features)

    def __init__(self, game: Cribbage) -> None:
        self.game = game
