"""Hex, without the swap rule. Each row sits half a cell to the right of the one above."""

import torch
from torch import Tensor

from smallwits.core.game import State
from smallwits.games.stones import Side, StoneGame


class Hex(StoneGame):
    def __init__(self, size: Side = 3) -> None:
        self.size = size
        self.num_moves = self.max_length = size * size

    @property
    def move_grid(self) -> tuple[int, int]:
        return self.size, self.size

    def outcome(self, state: State) -> Tensor:
        board = state.T.contiguous().view(self.size, self.size, -1)
        # O joins left to right, which is top to bottom on the transposed board.
        return _joins(board > 0).float() - _joins(board.transpose(0, 1) < 0).float()

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        cells = torch.arange(self.num_moves, device=state.device)
        return torch.stack([state, state.flip(1)], dim=1), torch.stack([cells, cells.flip(0)])

    def render(self, state: State) -> str:
        return _slanted(super().render(state), 1)

    def render_moves(self, state: State) -> str:
        return _slanted(super().render_moves(state), (len(str(self.num_moves - 1)) + 2) // 2)


def _joins(stones: Tensor) -> Tensor:
    """[batch]: whether the stones, [rows, columns, batch], join the top row to the bottom one."""
    bits = 1 << torch.arange(len(stones), dtype=torch.int32, device=stones.device)
    own = (stones * bits[:, None]).sum(1, dtype=torch.int32)  # Each row as a bit mask.
    # A flood fill is quick only if it may stop early. That stalls a GPU, and ONNX cannot branch.
    may_stop = own.is_cpu and not torch.compiler.is_exporting()
    return _by_flood_fill(own) if may_stop else _by_reduction(own)


def _by_flood_fill(own: Tensor) -> Tensor:
    reached = torch.cat([own[:1], torch.zeros_like(own[1:])])
    while True:
        right, left = reached | reached << 1, reached | reached >> 1
        near = right | left
        near[1:] |= left[:-1]
        near[:-1] |= right[1:]
        before, reached = reached, near & own
        if torch.equal(reached, before):
            return reached[-1].bool()


def _by_reduction(own: Tensor) -> Tensor:
    """The same answer in 2 * (size - 1) steps, by the Y reduction.

    Full rows below the board, and empty cells to its right, extend it to a triangle: a board of the
    game Y with the same winner. Replacing every three cells that touch, two above one, by their
    majority gives a triangle one row smaller, with the same winner again. One cell is left.
    """
    rows = torch.cat([own, torch.full_like(own[1:], (1 << len(own)) - 1)])
    while len(rows) > 1:
        here, right, below = rows[:-1], rows[:-1] >> 1, rows[1:]
        rows = here & right | below & (here | right)
    return (rows[0] & 1).bool()


def _slanted(text: str, step: int) -> str:
    return "\n".join(" " * step * row + line for row, line in enumerate(text.splitlines()))
