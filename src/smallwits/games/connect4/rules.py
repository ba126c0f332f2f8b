"""Connect Four on bitboards.

A state is three integers: the stones of the player who moved last, all the stones, and their
number. Each column uses `rows + 1` bits, from the bottom up. The extra bit stays empty, so that a
line cannot wrap from one column into the next.
"""

import re
from functools import cache
from string import ascii_lowercase
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text
from smallwits.data.board_text import read_board

BITS = 64
Length = Annotated[int, Field(ge=1, lt=BITS)]


class ConnectFour(Game):
    columns, rows = 7, 6
    num_moves = columns
    max_length = columns * rows
    first_label = 1
    large = True

    def __init__(self, columns: Length = 7, rows: Length = 6) -> None:
        if columns * (rows + 1) > BITS:
            raise UserError(
                f"{columns} columns of {rows} rows do not fit the bitboard;"
                f" keep game.columns x (game.rows + 1) within {BITS}"
            )
        self.columns, self.rows = columns, rows
        if not self.is_standard:
            self.num_moves, self.max_length, self.large = columns, columns * rows, False

    @property
    def is_standard(self) -> bool:
        return (self.columns, self.rows) == (ConnectFour.columns, ConnectFour.rows)

    @property
    def board_shape(self) -> tuple[int, int]:  # type: ignore[override]
        return self.rows, self.columns

    @property
    def stride(self) -> int:
        return self.rows + 1

    @property
    def directions(self) -> tuple[int, ...]:
        """The bit shifts to the next cell of a line: up, down-right, right and up-right."""
        return 1, self.stride - 1, self.stride, self.stride + 1

    @property
    def bottom(self) -> int:
        """The bitboard of the bottom row."""
        return sum(1 << self.stride * column for column in range(self.columns))

    @property
    def cell_bits(self) -> tuple[int, ...]:
        """The bit of each cell, with the cells listed row by row from the top left."""
        return _cell_bits(self.columns, self.rows)

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.zeros(batch, 3, dtype=torch.long, device=device)

    def player(self, state: State) -> Tensor:
        return 1 - 2 * (state[:, 2] & 1)

    def legal_moves(self, state: State) -> Tensor:
        blocked = state[:, 1].masked_fill(self._has_four(state[:, 0]), -1)
        starts = torch.arange(0, self.stride * self.columns, self.stride, device=state.device)
        return ~(blocked[:, None] & (1 << starts + self.rows - 1)).bool()

    def step(self, state: State, move: Tensor) -> State:
        last, stones, count = state.unbind(1)
        # Adding the column's bottom bit carries up to its first empty cell.
        stones = stones | stones + (1 << self.stride * move)
        return torch.stack([stones ^ last, stones, count + 1], dim=1)

    def outcome(self, state: State) -> Tensor:
        return (self._has_four(state[:, 0]) * -self.player(state)).float()

    def finished(self, state: State) -> Tensor:
        return self._has_four(state[:, 0]) | (state[:, 2] == self.max_length)

    def cells(self, state: State) -> Tensor:
        bits = (state[:, :2, None] >> tensor_on(state.device, self.cell_bits) & 1).to(torch.int8)
        return (bits[:, 1] - 2 * bits[:, 0]) * self.player(state).to(torch.int8)[:, None]

    def from_cells(self, cells: Tensor, player: Tensor) -> State:
        bits = 1 << tensor_on(cells.device, self.cell_bits)
        last, stones = cells == -player[:, None], cells != 0
        return torch.stack([(last * bits).sum(1), (stones * bits).sum(1), stones.sum(1)], dim=1)

    def lines(self, cells: Tensor) -> Tensor:
        return cells[:, _lines(self.cell_bits, self.directions, cells.device)]

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        variants = state[:, None].repeat(1, 2, 1)
        boards, column = state[:, :2].T.contiguous(), (1 << self.rows) - 1
        starts = range(0, self.stride * self.columns, self.stride)
        mirrored = torch.zeros_like(boards)
        for old, new in zip(starts, reversed(starts), strict=True):
            mirrored |= (boards >> old & column) << new
        variants[:, 1, :2] = mirrored.T
        moves = torch.arange(self.columns, device=state.device)
        return variants, torch.stack([moves, moves.flip(0)])

    def parse(self, text: str) -> State:
        text = as_text(text)
        cells = read_board(text, self.rows, self.columns)
        # Text with no empty cell is read as moves, since digits such as 1 and 2 could be either.
        if cells and 0 in cells:
            return self._from_board(cells)
        return self._from_moves(text)

    def _from_board(self, cells: list[int]) -> State:
        x, o = (
            sum(1 << bit for bit, cell in zip(self.cell_bits, cells, strict=True) if cell == sign)
            for sign in (1, -1)
        )
        stones, lead = x | o, sum(cells)
        if (stones + self.bottom) & stones:
            raise UserError("a stone on that board floats; give the rows from the top down")
        if lead not in (0, 1):
            raise UserError("that board is impossible; X opens, so it has as many as O or one more")
        if self._has_four(torch.tensor(o if lead else x)):
            raise UserError("that board is impossible: play went on after a win; take a move back")
        return torch.tensor([[x if lead else o, stones, stones.bit_count()]])

    def _from_moves(self, text: str) -> State:
        columns = self._typed_columns(text)
        moves = torch.tensor([column - self.first_label for column in columns], dtype=torch.long)
        states = [self.initial(1, "cpu")]
        for move in moves[: self.max_length, None]:
            states.append(self.step(states[-1], move))
        before = torch.cat(states)[: len(moves)]
        allowed = self.legal_moves(before).gather(1, moves[: len(before), None])[:, 0].tolist()
        if not all(allowed):
            at = allowed.index(False)
            cause = (
                "the game is over" if self.finished(states[at]) else f"column {columns[at]} is full"
            )
            raise UserError(f"{text!r:.80} is impossible: {cause} at move {at + 1}; correct it")
        return states[-1]

    def _typed_columns(self, text: str) -> list[int]:
        """Reads moves written as digits (`4453`), letters (`ddec`) or squares (`d1 d2 e1 c1`)."""
        # Ignore separators, the `.0` that a spreadsheet adds, and move numbers as in `1. d1 d2`.
        moves = re.sub(r"""[\s,;\[\]'"]|(?<=\w)-|\.0$|\b\d+\.(?=\s*[a-z])""", " ", text.lower())
        number, names = r"\d" if self.columns < 10 else r"\d\d?", ascii_lowercase[: self.columns]
        packed = moves.replace(" ", "")
        if re.fullmatch("[0-9]*", packed):
            columns = list(map(int, re.findall(number, moves)))
            if all(1 <= column <= self.columns for column in columns):
                return columns
        if not re.fullmatch(rf"[{names}]+|([{names}]\d\d?){{1,{self.max_length}}}", packed):
            example = "4453" if 4 < self.columns < 10 else "1,1"
            raise UserError(
                f"cannot read the moves {text!r:.80}; give columns 1 to {self.columns} or a to"
                f" {names[-1]}, as in {example}, or a whole board"
            )
        letters = re.sub(r"\d", "", packed)
        for made, (letter, row) in enumerate(re.findall(r"(\D)(\d+)", packed), 1):
            if int(row) != (lands := letters[:made].count(letter)):
                raise UserError(
                    f"move {made} would land on {letter}{lands}, not {letter}{row}; check it"
                )
        return [names.index(letter) + 1 for letter in letters]

    def render(self, state: State) -> str:
        cells = self.cells(state).view(self.rows, -1).tolist()
        labels = [str(self.first_label + move) for move in range(self.columns)]
        rows = [*([".XO"[cell] for cell in row] for row in cells), labels]
        return "\n".join(" ".join(mark.rjust(len(labels[-1])) for mark in row) for row in rows)

    def _has_four(self, stones: Tensor) -> Tensor:
        stones = stones.contiguous()
        fours = torch.zeros_like(stones)
        for direction in self.directions:
            pairs = stones & stones >> direction
            fours |= pairs & pairs >> 2 * direction
        return fours.bool()


@cache
def _cell_bits(columns: int, rows: int) -> tuple[int, ...]:
    return tuple((rows + 1) * c + r for r in reversed(range(rows)) for c in range(columns))


@cache
def tensor_on(device: torch.device, numbers: tuple[int, ...]) -> Tensor:
    """It is cached, because each copy to a GPU would stall it."""
    return torch.tensor(numbers, device=device)


@cache
def _lines(bits: tuple[int, ...], directions: tuple[int, ...], device: torch.device) -> Tensor:
    runs = [range(bit, bit + 4 * step, step) for bit in bits for step in directions]
    cells = [[bits.index(bit) for bit in run] for run in runs if set(run) <= set(bits)]
    return torch.tensor(cells, dtype=torch.long, device=device).view(-1, 4)
