"""Connect Four on bitboards.

A state is three numbers: the stones of whoever moved last, all the stones, and how many there are.
Each column takes seven bits, from the bottom up. The seventh stays empty, so no line wraps around.
"""

import re
from functools import cache

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text
from smallwits.data.board_text import read_board

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
DIRECTIONS = (1, STRIDE - 1, STRIDE, STRIDE + 1)
"""From a cell's bit to its neighbour's: up, down and right, right, up and right."""
BOTTOM = sum(1 << STRIDE * column for column in range(COLUMNS))
COLUMN = (1 << ROWS) - 1
BOARD = BOTTOM * COLUMN
CELL_BITS = [STRIDE * column + row for row in reversed(range(ROWS)) for column in range(COLUMNS)]
"""Cells run row by row from the top left."""


class ConnectFour(Game):
    num_moves = COLUMNS
    max_length = COLUMNS * ROWS
    first_label = 1
    large = True

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.zeros(batch, 3, dtype=torch.long, device=device)

    def player(self, state: State) -> Tensor:
        return 1 - 2 * (state[:, 2] & 1)

    def legal_moves(self, state: State) -> Tensor:
        blocked = state[:, 1].masked_fill(_has_four(state[:, 0]), BOARD)
        return ~(blocked[:, None] & (1 << _column_starts(state) + ROWS - 1)).bool()

    def step(self, state: State, move: Tensor) -> State:
        last, stones, count = state.unbind(1)
        stones = stones | stones + (1 << STRIDE * move)  # The carry stops at the first free cell.
        return torch.stack([stones ^ last, stones, count + 1], dim=1)

    def outcome(self, state: State) -> Tensor:
        return (_has_four(state[:, 0]) * -self.player(state)).float()

    def finished(self, state: State) -> Tensor:
        return _has_four(state[:, 0]) | (state[:, 2] == self.max_length)

    def cells(self, state: State) -> Tensor:
        bits = (state[:, :2, None] >> _cell_bits(state.device) & 1).to(torch.int8)
        return (bits[:, 1] - 2 * bits[:, 0]) * self.player(state).to(torch.int8)[:, None]

    def lines(self, cells: Tensor) -> Tensor:
        return cells[:, _lines(cells.device)]

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        starts, columns = _column_starts(state), torch.arange(COLUMNS, device=state.device)
        boards = ((state[:, :2, None] >> starts & COLUMN) << starts.flip(0)).sum(2)
        mirrored = torch.cat([boards, state[:, 2:]], dim=1)
        return torch.stack([state, mirrored], dim=1), torch.stack([columns, columns.flip(0)])

    def parse(self, text: str) -> State:
        text = as_text(text)
        cells = read_board(text, ROWS, COLUMNS)
        if cells and 0 in cells:  # Without an empty cell, digits are moves.
            return self._from_cells(cells)
        return self._from_moves(text)

    def _from_cells(self, cells: list[int]) -> State:
        x, o = (
            sum(1 << bit for bit, cell in zip(CELL_BITS, cells, strict=True) if cell == sign)
            for sign in (1, -1)
        )
        stones, lead = x | o, sum(cells)
        if (stones + BOTTOM) & stones:
            raise UserError("a stone on that board floats; give the rows from the top down")
        if lead not in (0, 1):
            raise UserError("that board is impossible; X opens, so it has as many as O or one more")
        if _has_four(torch.tensor(o if lead else x)):
            raise UserError("that board is impossible: play went on after a win; take a move back")
        return torch.tensor([[x if lead else o, stones, stones.bit_count()]])

    def _from_moves(self, text: str) -> State:
        columns = _columns(text)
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

    def render(self, state: State) -> str:
        rows = [[".XO"[cell] for cell in row] for row in self.cells(state).view(ROWS, -1).tolist()]
        labels = [str(self.first_label + move) for move in range(COLUMNS)]
        return "\n".join(" ".join(row) for row in [*rows, labels])


def _columns(text: str) -> list[int]:
    """From `4453`, `ddec`, or squares with their rows, as in `d1 d2 e1 c1`."""
    # A spreadsheet may add `.0` to digits, and a book numbers its moves.
    moves = re.sub(r"""[\s,;\[\]'"]|(?<=\w)-|\.0$|\b\d+\.(?=\s*[a-g])""", "", text.lower())
    if re.fullmatch("[1-7]*", moves):
        return list(map(int, moves))
    if not re.fullmatch(r"[a-g]+|([a-g]\d){1,42}", moves):
        raise UserError(
            f"cannot read the moves {text!r:.80}; give columns 1 to 7 or a to g, as in 4453,"
            " or a whole board"
        )
    letters = re.sub(r"\d", "", moves)
    for made, (letter, row) in enumerate(re.findall(r"(\D)(\d)", moves), 1):
        if int(row) != (lands := letters[:made].count(letter)):
            raise UserError(
                f"move {made} would land on {letter}{lands}, not {letter}{row}; check it"
            )
    return [ord(letter) - ord("a") + 1 for letter in letters]


def _has_four(stones: Tensor) -> Tensor:
    stones = stones.contiguous()
    fours = torch.zeros_like(stones)
    for direction in DIRECTIONS:
        pairs = stones & stones >> direction
        fours |= pairs & pairs >> 2 * direction
    return fours.bool()


def _column_starts(state: State) -> Tensor:
    return torch.arange(0, STRIDE * COLUMNS, STRIDE, device=state.device)


@cache
def _cell_bits(device: torch.device) -> Tensor:
    return torch.tensor(CELL_BITS, device=device)


@cache
def _lines(device: torch.device) -> Tensor:
    runs = [range(bit, bit + 4 * step, step) for bit in CELL_BITS for step in DIRECTIONS]
    inside = [run for run in runs if set(run) <= set(CELL_BITS)]
    return torch.tensor([[CELL_BITS.index(bit) for bit in run] for run in inside], device=device)
