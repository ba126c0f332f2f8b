"""A game's rules for one position at a time, for games that are played move by move."""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray

from smallwits.core.game import FORFEIT, Game, State, boards, results
from smallwits.solvers.game_tree import Line


class Question(NamedTuple):
    """A position as plain values, which can be put to an agent without running the rules."""

    row: NDArray[Any]
    """One row of a `State`."""
    board: NDArray[Any]
    """[rows, columns]: integers, if the cells are whole numbers."""
    player: int
    moves: list[int]
    observation: tuple[int, ...]

    @property
    def state(self) -> State:
        return torch.tensor(self.row)[None]


def questions(game: Game, state: State) -> list[Question]:
    cells, players = boards(game, state), game.player(state).long().tolist()
    cells = cells.long() if torch.equal(cells, cells.round()) else cells
    moves = (legal.nonzero()[0].tolist() for legal in game.legal_moves(state).numpy())
    observations = map(tuple, game.observe(state).tolist())
    return [*map(Question, state.numpy(), cells.numpy(), players, moves, observations)]


class Turn:
    """One position. It caches the positions after its moves, so the rules run once for each."""

    def __init__(self, game: Game, state: State, known: dict[bytes, "Turn"]) -> None:
        self.game, self.state, self._known = game, state, known
        self.player = int(game.player(state))
        self.moves: list[int] = game.legal_moves(state)[0].nonzero()[:, 0].tolist()
        """The legal moves. The list is empty once the game is over."""
        self.outcome = 0 if self.moves else int(results(game, state))
        self._after: dict[int, Turn] = {}

    @classmethod
    def opening(cls, game: Game) -> "Turn":
        return cls(game, game.initial(1, "cpu"), {})

    @cached_property
    def question(self) -> Question:
        return questions(self.game, self.state)[0]

    def after(self, move: int) -> "Turn":
        """The position after a move. Move orders that reach the same position share one object."""
        if move == FORFEIT:
            ended = copy(self)
            ended.moves, ended.outcome = [], -self.player
            return ended
        if move not in self._after:
            state = self.game.step(self.state.clone(), torch.tensor([move]))
            if (key := state.numpy().tobytes()) not in self._known:
                self._known[key] = Turn(self.game, state, self._known)
            self._after[move] = self._known[key]
        return self._after[move]

    def along(self, line: Line) -> list["Turn"]:
        """This position, followed by the position after each move of `line`."""
        turns = [self]
        for move in line:
            turns.append(turns[-1].after(move))
        return turns
