"""Connect Four's symbols, for an n-tuple network."""

import torch
from torch import Tensor

from smallwits.core.game import State
from smallwits.encodings.symbols import Symbols
from smallwits.games.connect4.rules import ConnectFour


class Threats(Symbols):
    """Tells empty cells apart by whether a stone would land there, and would complete a line.

    A stone is 1 if it is the mover's, and else 3. An empty cell is 0; or 5 if it would give the
    mover a line; or else 4 if it would give the other one. Add 2 if a stone would land there.
    """

    symbols = 8
    game: ConnectFour

    def __init__(self, game: ConnectFour) -> None:
        super().__init__(game)  # The annotation refuses other games.

    def features(self, cells: Tensor) -> Tensor:
        return self.digits(self.game.from_cells(cells, 1 - 2 * cells.sum(1))).T

    def digits(self, state: State) -> Tensor:
        game, last, stones = self.game, state[:, 0], state[:, 1]
        theirs, own = self._completing(torch.stack([last, last ^ stones])) & ~stones
        planes = torch.stack([stones | own, last | (stones + game.bottom) & ~stones, own | theirs])
        # Bytes are several times quicker to take apart than whole boards.
        bits = torch.tensor(game.cell_bits, device=state.device)
        shifts = torch.arange(0, max(game.cell_bits) + 1, 8, device=state.device)[:, None, None]
        parts = (planes >> shifts & 255).byte().index_select(0, bits // 8)
        masks = (1 << bits % 8).byte()[:, None, None]
        ones, twos, fours = (parts & masks).clamp(max=1).unbind(1)
        return ones + 2 * twos + 4 * fours

    def _completing(self, stones: Tensor) -> Tensor:
        """The cells that have three of these stones in a line with them."""
        cells = torch.zeros_like(stones)
        for step in self.game.directions:
            left, right = stones << step, stones >> step
            before, after = left & left << step, right & right >> step
            cells = cells | before & (before << step | right) | after & (after >> step | left)
        return cells
