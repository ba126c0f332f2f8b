"""Dots and boxes.

A state is three integers: a bit mask of the lines drawn, X's lead in boxes, and the player to move.
Lines are numbered as in OpenSpiel: the horizontal ones row by row, and then the vertical ones.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text, seat_name
from smallwits.games.stones import grid_symmetries

MAX_LINES = 62
Boxes = Annotated[int, Field(ge=1, le=MAX_LINES)]


class DotsAndBoxes(Game):
    def __init__(self, rows: Boxes = 2, columns: Boxes = 2) -> None:
        self.rows, self.columns = rows, columns
        self.num_moves = self.max_length = 2 * rows * columns + rows + columns
        if self.num_moves > MAX_LINES:
            raise UserError(
                f"{rows} by {columns} boxes have {self.num_moves} lines, and the limit is"
                f" {MAX_LINES}; choose a board of up to 5 by 5"
            )

    @property
    def move_grid(self) -> tuple[int, int]:
        return -(-self.num_moves // 6), 6

    def initial(self, batch: int, device: torch.device | str) -> State:
        return (torch.arange(3, device=device) == 2).long().repeat(batch, 1)

    def player(self, state: State) -> Tensor:
        return state[:, 2]

    def legal_moves(self, state: State) -> Tensor:
        return ~(state[:, :1] & 1 << torch.arange(self.num_moves, device=state.device)).bool()

    def step(self, state: State, move: Tensor) -> State:
        drawn, lead, player = state.unbind(1)
        drawn = drawn | 1 << move
        one, other = _boxes_beside(self.rows, self.columns, state.device).index_select(1, move)
        closed = (drawn & one == one).long() + (drawn & other == other)
        return torch.stack([drawn, lead + player * closed, player.where(closed > 0, -player)], 1)

    def outcome(self, state: State) -> Tensor:
        return (self.finished(state) * state[:, 1].sign()).float()

    def finished(self, state: State) -> Tensor:
        return state[:, 0] == (1 << self.num_moves) - 1

    def cells(self, state: State) -> Tensor:
        """A cell for each line, and then a cell for each box.

        Lines have no owner, so a drawn line has the sign of the player to move. The box cells give
        the lead in unary: a lead of 2 for O is two cells of -1.
        """
        lead = state[:, 1:2]
        led = torch.arange(self.rows * self.columns, device=state.device) < lead.abs()
        return torch.cat([~self.legal_moves(state) * state[:, 2:], led * lead.sign()], dim=1)

    def from_cells(self, cells: Tensor, player: Tensor) -> State:
        bits = 1 << torch.arange(self.num_moves, device=cells.device)
        drawn, lead = cells[:, : self.num_moves] != 0, cells[:, self.num_moves :].sum(1)
        return torch.stack([(drawn * bits).sum(1), lead, player], dim=1)

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        moves, by_byte = _symmetry_tables(self.rows, self.columns, state.device)
        variants = state[:, None].repeat(1, len(moves), 1)
        variants[:, :, 0] = sum(
            table.index_select(0, state[:, 0] >> 8 * byte & 255)
            for byte, table in enumerate(by_byte)
        )
        return variants, moves

    def parse(self, text: str) -> State:
        text, state = as_text(text), self.initial(1, "cpu")
        if not re.fullmatch(r"[\s,;\[\]]*(\d{1,4}\b[\s,;\[\]]*)*", text):
            raise UserError(
                f"cannot read the moves {text!r:.80}; give the lines as drawn, as in 0,3,2"
            )
        for move in map(int, re.findall(r"\d+", text)):
            if move >= self.num_moves or not self.legal_moves(state)[0, move]:
                raise UserError(
                    f"line {move} cannot be drawn in {text!r:.80};"
                    f" give each of 0 to {self.num_moves - 1} at most once"
                )
            state = self.step(state, torch.tensor([move]))
        return state

    def render(self, state: State) -> str:
        free = self.legal_moves(state)[0]
        board = self._drawing(lambda line, stroke: "" if free[line] else stroke)
        return f"{board}\n{_score(state)}"

    def render_line(self, state: State) -> str:
        return f"lines {(~self.legal_moves(state))[0].nonzero()[:, 0].tolist()} ({_score(state)})"

    def render_moves(self, state: State) -> str:
        free = self.legal_moves(state)[0]
        return self._drawing(lambda line, stroke: str(line) if free[line] else "", 2)

    def _drawing(self, mark: Callable[[int, str], str], dot_width: int = 1) -> str:
        def part(line: int, row: int, column: int) -> str:
            if column % 2:
                return ("" if row % 2 else mark(line, "---")).rjust(2).ljust(3)
            return (mark(line, "|") if row % 2 else "+").rjust(dot_width)

        rows = enumerate(line_grid(self.rows, self.columns).tolist())
        return "\n".join(
            "".join(part(line, r, c) for c, line in enumerate(row)).rstrip() for r, row in rows
        )


def _score(state: State) -> str:
    return f"{seat_name(lead)} by {abs(lead)}" if (lead := int(state[0, 1])) else "level"


def line_grid(rows: int, columns: int) -> Tensor:
    """The board as a grid in which dots have even coordinates.

    An entry is the number of the line there, or -1 for a dot or a box.
    """
    grid = torch.full((2 * rows + 1, 2 * columns + 1), -1, device="cpu")
    horizontal = (rows + 1) * columns
    lines = torch.arange(horizontal + rows * (columns + 1), device="cpu")
    grid[::2, 1::2] = lines[:horizontal].view(rows + 1, columns)
    grid[1::2, ::2] = lines[horizontal:].view(rows, columns + 1)
    return grid


def box_sides(rows: int, columns: int) -> Tensor:
    """[4, rows, columns]: the lines above, below, left and right of each box."""
    grid = line_grid(rows, columns)
    return torch.stack([grid[:-1:2, 1::2], grid[2::2, 1::2], grid[1::2, :-1:2], grid[1::2, 2::2]])


@cache
@torch.inference_mode(False)  # The tensor is cached, so it must stay usable outside inference mode.
def _boxes_beside(rows: int, columns: int, device: torch.device) -> Tensor:
    """[2, lines]: for the box on each side of a line, the bit mask of that box's four lines.

    Off the edge of the board it is -1, a mask that can never be complete.
    """
    sides = box_sides(rows, columns)
    boxes = torch.full((2, int(sides.max()) + 1), -1, device="cpu")
    for side, lines in enumerate(sides):
        boxes[side % 2, lines] = (1 << sides).sum(0)
    return boxes.to(device)


@cache
@torch.inference_mode(False)
def _symmetry_tables(rows: int, columns: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Returns each symmetry's permutation of the moves, and a table [bytes, 256, symmetries].

    The table applies the symmetries to the mask of drawn lines, one byte at a time.
    """
    grid = line_grid(rows, columns)
    lines = grid.flatten()
    places = lines.argsort()[(lines < 0).sum() :]
    moves = lines[grid_symmetries(*grid.shape, grid.device)[:, places]]
    bits = (torch.arange(256, device="cpu")[:, None] >> torch.arange(8, device="cpu")) & 1
    by_byte = [bits[:, : len(new)] @ new for new in (1 << moves.argsort(1)).T.split(8)]
    return moves.to(device), torch.stack(by_byte).to(device)
