"""k in a row on a board of any size. Completing a line wins, or in the misère form loses."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import softshrink

from smallwits.core.errors import UserError
from smallwits.core.game import State, line_matrix
from smallwits.games.stones import Side, StoneGame, grid_symmetries

DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)


class MNK(StoneGame):
    def __init__(
        self, rows: Side = 3, columns: Side = 3, k: Side = 3, misere: bool = False
    ) -> None:
        if k > max(rows, columns):
            raise UserError(
                f"no line of game.k={k} fits {rows} rows and {columns} columns;"
                " lower it, or enlarge the board"
            )
        self.rows, self.columns, self.k, self.misere = rows, columns, k, misere
        self.num_moves = self.max_length = rows * columns

    @property
    def move_grid(self) -> tuple[int, int]:
        return self.rows, self.columns

    # A property, because instance attributes are listed in the game's title as its options.
    @property
    def line_value(self) -> int:  # type: ignore[override]
        return -1 if self.misere else 1

    def outcome(self, state: State) -> Tensor:
        # This is several times faster in floats and with the batch as the last dimension.
        sums = line_matrix(self, state.device).T @ state.float().T
        # Each line counts +1 if X fills it, -1 if O does, and otherwise 0.
        full = softshrink(sums, self.k - 1).sum(0)
        return (-full if self.misere else full).sign()

    def lines(self, cells: Tensor) -> Tensor:
        lines = _lines(self.rows, self.columns, self.k, cells.device)
        # With the batch as the last dimension, each cell is one contiguous copy.
        by_cell = cells.T.contiguous().index_select(0, lines.flatten())
        return by_cell.unflatten(0, lines.shape).permute(2, 0, 1)

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        moves = grid_symmetries(self.rows, self.columns, state.device)
        return state[:, moves], moves


@cache
@torch.inference_mode(False)  # The tensor is cached, so it must stay usable outside inference mode.
def _lines(rows: int, columns: int, k: int, device: torch.device) -> Tensor:
    """[lines, k]: the cells of each line.

    Saved networks depend on this order: rows, columns, and then diagonals.
    """
    lines = [
        [(row + down * i) * columns + column + right * i for i in range(k)]
        for down, right in DIRECTIONS
        for row in range(rows - down * (k - 1))
        for column in range(columns)
        if 0 <= column + right * (k - 1) < columns
    ]
    return torch.tensor(lines, device=device)
