"""Hexapawn. A state is the nine squares, row by row from the top left, and the player to move.

X starts on the bottom row. Move 3s + w takes the pawn on square s one row forward: diagonally left
(w = 0), straight (1) or diagonally right (2), as the board is drawn.
"""

import re
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text, legal_labels
from smallwits.data.board_text import read_board
from smallwits.solvers.graph import state_graph

OFF_BOARD = 2
WAYS = "left", "straight", "right"

Number = TypeVar("Number", int, Tensor)


def squares_of(move: Number, player: Number) -> tuple[Number, Number]:
    """The square that a move starts from, and the square that it ends on."""
    return move // 3, (move // 3 - 3 * player + move % 3 - 1) % 9


class Hexapawn(Game):
    num_moves = 27
    max_length = 7
    move_grid = (3, 9)
    board_shape = (3, 3)

    def initial(self, batch: int, device: torch.device | str) -> State:
        rows = torch.arange(-1, 2, dtype=torch.int8, device=device).repeat_interleave(3)
        return pad(rows, (0, 1), value=1).repeat(batch, 1)

    def player(self, state: State) -> Tensor:
        return state[:, 9]

    def legal_moves(self, state: State) -> Tensor:
        board, player = state[:, :9].reshape(-1, 3, 3), state[:, 9, None, None]
        framed = pad(board, (1, 1, 1, 1), value=OFF_BOARD)
        ahead = torch.where(player > 0, framed[:, :3], framed[:, 2:])
        ways = ahead[:, :, :3] == -player, ahead[:, :, 1:4] == 0, ahead[:, :, 2:] == -player
        moves = torch.stack(ways, dim=3) & (board == player)[..., None]
        promoted = (board[:, 0] > 0).any(1) | (board[:, 2] < 0).any(1)
        return moves.flatten(1) & ~promoted[:, None]

    def step(self, state: State, move: Tensor) -> State:
        square, target = squares_of(move[:, None], player := state[:, 9:])
        return torch.cat(
            [state[:, :9].scatter(1, square, 0).scatter(1, target, player), -player], 1
        )

    def outcome(self, state: State) -> Tensor:
        """The last player to move wins, by reaching the far row or leaving the other no move."""
        return (self.finished(state) * -self.player(state)).float()

    def cells(self, state: State) -> Tensor:
        return state[:, :9]

    def symmetries(self, state: State) -> tuple[State, Tensor]:
        mirrored = torch.cat([state[:, :9].reshape(-1, 3, 3).flip(2).flatten(1), state[:, 9:]], 1)
        moves = torch.arange(self.num_moves, device=state.device).view(self.move_grid)
        return torch.stack([state, mirrored], 1), torch.stack([moves, moves.flip(1)]).flatten(1)

    def parse(self, text: str) -> State:
        text, players = as_text(text), [1, -1]
        if named := re.fullmatch(r"(.*?)\s*:\s*([xo])\s*", text, re.IGNORECASE | re.DOTALL):
            text, players = named[1], [1 if named[2] in "xX" else -1]
        if (cells := read_board(text, 3, 3)) is None:
            raise UserError(
                f"cannot read the board {text!r:.80}; give nine squares, as in ooo/.x./x.x"
            )
        reachable = state_graph(self).states.tolist()
        states = [state for player in players if (state := [*cells, player]) in reachable]
        if not states:
            raise UserError(f"{text!r} is impossible; X opens, from the bottom row")
        if len(states) > 1:
            raise UserError(f"either side may be to move in {text!r}; add :x or :o")
        return torch.tensor(states, dtype=torch.int8)

    def render(self, state: State) -> str:
        rows = self.cells(state).reshape(3, 3).tolist()
        return "\n".join(" ".join(".XO"[cell] for cell in row) for row in rows)

    def render_moves(self, state: State) -> str:
        """Lists the legal moves, each on the line of its pawn's row."""
        rows: list[list[str]] = [[], [], []]
        for move in legal_labels(self, state):
            rows[move // 9].append(f"{move}: column {move // 3 % 3 + 1} {WAYS[move % 3]}")
        return "\n".join(", ".join(row) for row in rows)
