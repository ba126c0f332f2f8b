"""The `threats` encoding: one symbol for each cell, as input to an n-tuple network."""

import torch
from torch import Tensor

from smallwits.core.game import State
from smallwits.encodings.symbols import Symbols
from smallwits.games.connect4.rules import ConnectFour, tensor_on


class Threats(Symbols):
    """Gives each cell one of 8 symbols, which show threats as well as stones.

    A stone is 1 if it is the mover's, and 3 if it is the opponent's. An empty cell is 5 if it would
    complete a line for the mover, 4 if only for the opponent, and otherwise 0. An empty cell that
    can be played now has 2 added.
    """

    symbols = 8
    game: ConnectFour

    def __init__(self, game: ConnectFour) -> None:
        # Overridden only for the type of `game`, from which the config check rejects other games.
        super().__init__(game)

    def features(self, cells: Tensor) -> Tensor:
        return self.digits(self.game.from_cells(cells, 1 - 2 * cells.sum(1))).T

    def digits(self, state: State) -> Tensor:
        game, last, stones = self.game, state[:, 0], state[:, 1]
        theirs, own = self._completing(torch.stack([last, last ^ stones])) & ~stones
        planes = torch.stack([stones | own, last | (stones + game.bottom) & ~stones, own | theirs])
        # Split the bitboards into bytes first. Extracting bits from bytes is several times faster.
        bits = tensor_on(state.device, game.cell_bits)
        shifts = torch.arange(0, max(game.cell_bits) + 1, 8, device=state.device)[:, None, None]
        parts = (planes >> shifts & 255).byte().index_select(0, bits // 8)
        masks = (1 << bits % 8).byte()[:, None, None]
        ones, twos, fours = (parts & masks).clamp(max=1).unbind(1)
        return ones + 2 * twos + 4 * fours

    def _completing(self, stones: Tensor) -> Tensor:
        """The cells where one more stone would make four in a row with `stones`."""
        cells = torch.zeros_like(stones)
        for step in self.game.directions:
            left, right = stones << step, stones >> step
            before, after = left & left << step, right & right >> step
            cells = cells | before & (before << step | right) | after & (after >> step | left)
        return cells
