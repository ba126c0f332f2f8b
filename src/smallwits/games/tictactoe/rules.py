"""Tic-tac-toe. A state is nine cells, row by row: +1 for X, -1 for O, 0 if empty."""

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text
from smallwits.data.board_text import read_board


class TicTacToe(Game):
    num_moves = 9
    max_length = 9
    move_grid = (3, 3)

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.zeros(batch, 9, dtype=torch.int8, device=device)

    def player(self, state: State) -> Tensor:
        return 1 - 2 * state.sum(1)

    def legal_moves(self, state: State) -> Tensor:
        return (state == 0) & (self.outcome(state) == 0)[:, None]

    def step(self, state: State, move: Tensor) -> State:
        return state.scatter(1, move[:, None], self.player(state).to(state.dtype)[:, None])

    def outcome(self, state: State) -> Tensor:
        lines = self.lines(state).sum(2)
        return (lines == 3).any(1).float() - (lines == -3).any(1).float()

    def cells(self, state: State) -> Tensor:
        return state

    def lines(self, cells: Tensor) -> Tensor:
        rows = cells.reshape(-1, 3, 3)
        return torch.cat([rows, rows.mT, cells[:, None, 0:9:4], cells[:, None, 2:7:2]], dim=1)

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        squares = torch.arange(9, device=state.device).view(3, 3)
        turns = [side.rot90(quarters) for side in (squares, squares.T) for quarters in range(4)]
        moves = torch.stack(turns).flatten(1)
        return state[:, moves], moves

    def parse(self, text: str) -> State:
        if (cells := read_board(as_text(text), *self.move_grid)) is None:
            raise UserError(
                f"cannot read the board {text!r:.80}; give nine squares, as in x.o/.x./..o"
            )
        state = torch.tensor([cells], dtype=torch.int8)
        if state.sum() not in (0, 1):
            raise UserError(
                f"{text!r} is impossible, with {cells.count(1)} X and {cells.count(-1)} O;"
                " X opens, so it has as many marks as O or one more"
            )
        if (self.lines(state).sum(2) == 3 * self.player(state)).any():
            raise UserError(f"{text!r} is impossible: play went on after a win; take a move back")
        return state

    def render(self, state: State) -> str:
        marks = [".XO"[cell] for cell in state[0].tolist()]
        return "\n".join(" ".join(marks[start : start + 3]) for start in (0, 3, 6))
