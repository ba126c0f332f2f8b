"""OpenSpiel's states are objects. Ours are rows of integers, and any state can be its moves."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import State

LONGEST = 1000
"""A game that gets this long is drawn. Chess may last 17,695 moves, and every row has room."""
MEMORY, PARENTS = 400_000_000, 1000


def longest_game(game: Any) -> int:
    """Its own figure may be too low: Hex's leaves out the swap."""
    return min(2 * game.max_game_length(), LONGEST)


class Facts(NamedTuple):
    """What the rules say of one position."""

    player: int
    legal: NDArray[np.bool_]
    outcome: float
    cells: NDArray[np.float32]


class Positions(ABC):
    """A way to write a game's states as rows. It works on the CPU."""

    def __init__(self, game: Any) -> None:
        self.game, self.x = game, game.new_initial_state().current_player()
        self.max_length: int = longest_game(game)
        size = game.num_distinct_actions() + 4 * (game.observation_tensor_size() + self.max_length)
        self.room: int = MEMORY // (size + 1000)
        """About how many positions fit in that many bytes."""

    @abstractmethod
    def initial(self, batch: int) -> State: ...

    @abstractmethod
    def step(self, state: State, move: Tensor) -> State: ...

    @abstractmethod
    def fact(self, name: str, state: State) -> Tensor:
        """That field of each one's `Facts`."""

    @abstractmethod
    def line_to(self, row: NDArray[np.integer]) -> list[int]:
        """Some moves that lead to it."""

    def after(self, line: list[int]) -> Any:
        state = self.game.new_initial_state()
        for move in line:
            state.apply_action(move)
        return state

    def facts_of(self, state: Any) -> Facts:
        """A finished game has no player in OpenSpiel. Here it is X's turn."""
        legal = np.zeros(self.game.num_distinct_actions(), bool)
        over, is_cut = state.is_terminal(), state.move_number() >= self.max_length
        if is_cut and not over and self.max_length < LONGEST:
            raise UserError(f"{self.game} lasts far longer than it says; choose another game")
        legal[state.legal_actions()] = not is_cut
        player = 1 if over or state.current_player() == self.x else -1
        outcome = float(np.sign(state.returns()[self.x])) if over else 0.0
        cells = np.array([*state.observation_tensor(self.x), player], np.float32)
        return Facts(player, legal, outcome, cells)


class Histories(Positions):
    """A row is the moves so far, and then -1s. OpenSpiel plays them again when it is asked."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._dtype = np.min_scalar_type(-game.num_distinct_actions())
        self._opening = self.facts_of(game.new_initial_state())
        self._facts = lru_cache(self.room)(self._facts_after)
        self._parent = lru_cache(PARENTS)(lambda moves: self.after(self._moves(moves)))

    def initial(self, batch: int) -> State:
        return torch.from_numpy(np.full((batch, self.max_length), -1, self._dtype))

    def step(self, state: State, move: Tensor) -> State:
        """An illegal move is left out, as OpenSpiel would not survive it."""
        facts, runs, lengths = self._by_run(state)
        legal = _column(facts, "legal")[runs, move]
        after = state.clone()
        after[legal, lengths[runs[legal]]] = move[legal].to(state.dtype)
        return after

    def fact(self, name: str, state: State) -> Tensor:
        facts, runs, _ = self._by_run(state)
        return _column(facts, name)[runs]

    def line_to(self, row: NDArray[np.integer]) -> list[int]:
        return row[row >= 0].tolist()

    def _by_run(self, state: State) -> tuple[list[Facts], Tensor, Tensor]:
        """Most successors are copies. So: facts by run of equal rows, each row's run, its moves."""
        rows = state.numpy()
        rows = rows[:, : (rows.max(0, initial=-1) >= 0).sum()]
        starts = np.ones(len(rows), bool)
        starts[1:] = (rows[1:] != rows[:-1]).any(1)
        lengths = (rows[starts] >= 0).sum(1)
        facts = [self._facts(r[:n].tobytes()) for r, n in zip(rows[starts], lengths, strict=True)]
        runs = torch.from_numpy(starts.cumsum() - 1)
        return facts or [self._opening], runs, torch.from_numpy(lengths)

    def _facts_after(self, moves: bytes) -> Facts:
        if not moves:
            return self._opening
        earlier, last = moves[: -self._dtype.itemsize], self._moves(moves)[-1]
        return self.facts_of(self._parent(earlier).child(last))

    def _moves(self, moves: bytes) -> list[int]:
        return np.frombuffer(moves, self._dtype).tolist()


def _column(facts: list[Facts], name: str) -> Tensor:
    return torch.from_numpy(np.array([getattr(one, name) for one in facts]))
