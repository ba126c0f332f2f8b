"""The base for games in which X and O take turns to put a stone on any empty cell.

A state is the cells, row by row: +1 for X, -1 for O, 0 if empty.
"""

from functools import cache
from itertools import zip_longest
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text
from smallwits.data.board_text import read_board
from smallwits.outside.function import Position

Side = Annotated[int, Field(ge=1, le=19)]


class StoneGame(Game):
    """A subclass sets `move_grid` to the shape of the board, and implements `outcome`."""

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.zeros(batch, self.num_moves, dtype=torch.int8, device=device)

    def player(self, state: State) -> Tensor:
        # A matrix product is faster than `sum` over such short rows.
        lead = state.float() @ torch.ones(self.num_moves, device=state.device)
        return (1 - 2 * lead).long()

    def legal_moves(self, state: State) -> Tensor:
        return ~(state.bool() | self.outcome(state).bool()[:, None])

    def step(self, state: State, move: Tensor) -> State:
        return state.scatter(1, move[:, None], self.player(state).to(state.dtype)[:, None])

    def cells(self, state: State) -> Tensor:
        return state

    def parse(self, text: str) -> State:
        rows, columns = self.move_grid
        if (cells := read_board(as_text(text), rows, columns)) is None:
            example = "/".join(["x".ljust(columns, "."), *["." * columns] * (rows - 1)])
            raise UserError(
                f"cannot read the board {text!r:.80};"
                f" give {self.num_moves} squares, as in {example:.80}"
            )
        state = torch.tensor([cells], dtype=torch.int8)
        if state.sum() not in (0, 1):
            raise UserError(
                f"{text!r} is impossible, with {cells.count(1)} X and {cells.count(-1)} O;"
                " X opens, so it has as many marks as O or one more"
            )
        if self.outcome(state.where(state == self.player(state), 0)):
            raise UserError(f"{text!r} is impossible: play went on after a win; take a move back")
        return state

    def render(self, state: State) -> str:
        rows = state[0, : self.num_moves].view(self.move_grid).tolist()
        return "\n".join(" ".join(".XO"[cell] for cell in row) for row in rows)


@cache
@torch.inference_mode(False)  # The tensor is cached, so it must stay usable outside inference mode.
def grid_symmetries(rows: int, columns: int, device: torch.device) -> Tensor:
    """[symmetries, cells]: the grid's rotations and reflections as permutations, identity first."""
    cells = torch.arange(rows * columns, device=device).view(rows, columns)
    turns = [side.rot90(quarters) for side in (cells, cells.T) for quarters in range(4)]
    return torch.stack([turn for turn in turns if turn.shape == cells.shape]).flatten(1)


def line_to(game: StoneGame, position: Position) -> list[int]:
    """A sequence of moves from the empty board to the position.

    Any alternating order is legal, because if an unfinished board has no winning line, no part of
    it has one.
    """
    cells = position.board.ravel()
    turns = zip_longest((cells > 0).nonzero()[0].tolist(), (cells < 0).nonzero()[0].tolist())
    return [move for turn in turns for move in turn if move is not None]
