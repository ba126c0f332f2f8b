"""A game's rules for one position at a time, for games that are played move by move."""

from copy import copy
from functools import cached_property
from typing import Any

import torch
from numpy.typing import NDArray

from smallwits.core.game import FORFEIT, Game, State, boards, results
from smallwits.solvers.game_tree import Line


class Turn:
    """One position. It caches the positions after its moves, so the rules run once for each."""

    def __init__(self, game: Game, state: State, known: dict[bytes, "Turn"]) -> None:
        self.game, self.state, self._known = game, state, known
        self.row = state[0].numpy()
        self.player = int(game.player(state))
        self.moves: list[int] = game.legal_moves(state)[0].nonzero()[:, 0].tolist()
        """The legal moves. The list is empty once the game is over."""
        self.outcome = 0 if self.moves else int(results(game, state))
        self._after: dict[int, Turn] = {}

    @classmethod
    def opening(cls, game: Game) -> "Turn":
        return cls(game, game.initial(1, "cpu"), {})

    @cached_property
    def board(self) -> NDArray[Any]:
        return board_arrays(self.game, self.state)[0]

    def after(self, move: int) -> "Turn":
        """The position after a move. Move orders that reach the same position share one object."""
        if move == FORFEIT:
            ended = copy(self)
            ended.moves, ended.outcome = [], -self.player
            return ended
        if move not in self._after:
            state = self.game.step(self.state.clone(), torch.tensor([move]))
            self._after[move] = self.at(state.numpy()[0])
        return self._after[move]

    def at(self, row: NDArray[Any]) -> "Turn":
        """Any position of the same game, from one row of a `State`."""
        if (key := row.tobytes()) not in self._known:
            self._known[key] = Turn(self.game, torch.from_numpy(row[None]), self._known)
        return self._known[key]

    def along(self, line: Line) -> list["Turn"]:
        """This position, followed by the position after each move of `line`."""
        turns = [self]
        for move in line:
            turns.append(turns[-1].after(move))
        return turns


def board_arrays(game: Game, state: State) -> NDArray[Any]:
    """[batch, rows, columns]: the boards for NumPy, as integers if the cells are whole numbers."""
    cells = boards(game, state)
    return (cells.long() if torch.equal(cells, cells.round()) else cells).numpy()
