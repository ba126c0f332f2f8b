"""Represents OpenSpiel's states, which are objects, as the rows of integers that a `Game` needs.

This module has the interface, and the representation that fits any game: a row lists the moves so
far. walk.py has a faster one for small games.
"""

from abc import ABC, abstractmethod
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.games.openspiel.loading import tensor_size, traits_of, uses_information_tensor

LONGEST = 1000
"""A game is scored as a draw after this many moves.

Every row must have room for the longest game, and OpenSpiel's chess may last 17,695 moves.
"""
CACHE_BYTES, CACHED_PARENTS = 400_000_000, 1000


def longest_game(game: Any) -> int:
    """The move limit: twice OpenSpiel's own, which can be too low (Hex's omits the swap move)."""
    chances = game.max_chance_nodes_in_history() if traits_of(game).chance else 0
    return min(2 * game.max_game_length() + chances, LONGEST)


class PositionInfo(NamedTuple):
    """What OpenSpiel's rules say about one position."""

    player: int
    legal: NDArray[np.bool_]
    outcome: float
    cells: NDArray[np.float32]
    key: tuple[int, int] = (0, 0)
    """If something is hidden: a hash of the text of the mover's information state."""
    chances: tuple[tuple[int, float], ...] = ()


class Representation(ABC):
    """Maps between a game's states and rows of integers. All its tensors are on the CPU."""

    def __init__(self, game: Any) -> None:
        self.game, self.x = game, max(0, game.new_initial_state().current_player())
        self.traits, self.uses_information_tensor = traits_of(game), uses_information_tensor(game)
        self.blank = [0.0] * tensor_size(game)
        self.has_recall = game.get_type().provides_information_state_string
        self.max_length: int = longest_game(game)
        size = game.num_distinct_actions() + 4 * (len(self.blank) + self.max_length)
        self.capacity: int = CACHE_BYTES // (size + 1000)
        """Roughly how many positions fit in CACHE_BYTES."""

    @abstractmethod
    def initial(self, batch: int) -> State: ...

    @abstractmethod
    def step(self, state: State, move: Tensor) -> State: ...

    @abstractmethod
    def fact(self, name: str, state: State) -> Tensor:
        """One field of `PositionInfo`, by name, for each row."""

    @abstractmethod
    def line_to(self, row: NDArray[np.integer]) -> list[int]:
        """A sequence of moves that leads to the row's position."""

    def after(self, line: list[int]) -> Any:
        state = self.game.new_initial_state()
        for move in line:
            state.apply_action(move)
        return state

    def facts_of(self, state: Any) -> PositionInfo:
        """Reads a state's `PositionInfo`. In a finished game, X is given as the player to move."""
        legal = np.zeros(self.game.num_distinct_actions(), bool)
        over, is_cut = state.is_terminal(), state.move_number() >= self.max_length
        if is_cut and not over and self.max_length < LONGEST:
            raise UserError(f"{self.game} lasts far longer than it says; choose another game")
        if state.is_chance_node() and not is_cut:
            cells = np.array(
                [*(self.blank if self.traits.hidden else state.observation_tensor(self.x)), 0],
                np.float32,
            )
            return PositionInfo(0, legal, 0.0, cells, chances=tuple(state.chance_outcomes()))
        if not is_cut:
            legal[state.legal_actions()] = True
        player = -1 if state.current_player() == 1 - self.x else 1
        outcome = (state.returns()[self.x] - state.returns()[1 - self.x]) / 2 if over else 0.0
        outcome = float(np.sign(outcome)) if self.traits.is_board else outcome
        if not self.traits.hidden:
            cells = np.array([*state.observation_tensor(self.x), player], np.float32)
            return PositionInfo(player, legal, outcome, cells)
        if not legal.any():
            return PositionInfo(player, legal, outcome, np.array([*self.blank, player], np.float32))
        seen = (
            state.information_state_tensor()
            if self.uses_information_tensor
            else state.observation_tensor()
        )
        key = np.frombuffer(
            blake2b(self.seen_in(state).encode(), digest_size=16).digest(), np.int64
        )
        return PositionInfo(
            player, legal, outcome, np.array([*seen, player], np.float32), tuple(key)
        )

    def seen_in(self, state: Any) -> str:
        """What the player to move knows, as text."""
        return state.information_state_string() if self.has_recall else state.observation_string()


class MoveLists(Representation):
    """A row is the moves so far, padded with -1. OpenSpiel replays them to answer a query."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._dtype = np.min_scalar_type(
            -max(game.num_distinct_actions(), game.max_chance_outcomes())
        )
        self._opening = self.facts_of(game.new_initial_state())
        self._facts = lru_cache(self.capacity)(self._facts_after)
        self._parent = lru_cache(CACHED_PARENTS)(lambda moves: self.after(self._moves(moves)))

    def initial(self, batch: int) -> State:
        return torch.from_numpy(np.full((batch, self.max_length), -1, self._dtype))

    def step(self, state: State, move: Tensor) -> State:
        """Appends each move to its row. It skips illegal moves, which could crash OpenSpiel."""
        facts, runs, lengths = self._by_run(state)
        is_chance = (_column(facts, "player") == 0)[runs]
        legal = is_chance | _column(facts, "legal")[runs, move.where(~is_chance, 0)]
        after = state.clone()
        after[legal, lengths[runs[legal]]] = move[legal].to(state.dtype)
        return after

    def fact(self, name: str, state: State) -> Tensor:
        facts, runs, _ = self._by_run(state)
        return _column(facts, name)[runs]

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        facts, runs, _ = self._by_run(state)
        table = np.zeros((len(facts), max(len(one.chances) for one in facts), 2))
        for row, one in enumerate(facts):
            table[row, : len(one.chances)] = one.chances
        outcomes, chances = torch.from_numpy(table)[runs].unbind(2)
        return outcomes.long(), chances

    def line_to(self, row: NDArray[np.integer]) -> list[int]:
        return row[row >= 0].tolist()

    def _by_run(self, state: State) -> tuple[list[PositionInfo], Tensor, Tensor]:
        """Asks OpenSpiel once for each group of equal consecutive rows.

        Such groups are common, since an illegal move leaves its row unchanged. Returns each group's
        info, each row's group, and each group's number of moves.
        """
        rows = state.numpy()
        rows = rows[:, : (rows.max(0, initial=-1) >= 0).sum()]
        starts = np.ones(len(rows), bool)
        starts[1:] = (rows[1:] != rows[:-1]).any(1)
        lengths = (rows[starts] >= 0).sum(1)
        facts = [self._facts(r[:n].tobytes()) for r, n in zip(rows[starts], lengths, strict=True)]
        runs = torch.from_numpy(starts.cumsum() - 1)
        return facts or [self._opening], runs, torch.from_numpy(lengths)

    def _facts_after(self, moves: bytes) -> PositionInfo:
        if not moves:
            return self._opening
        earlier, last = moves[: -self._dtype.itemsize], self._moves(moves)[-1]
        return self.facts_of(self._parent(earlier).child(last))

    def _moves(self, moves: bytes) -> list[int]:
        return np.frombuffer(moves, self._dtype).tolist()


def _column(facts: list[PositionInfo], name: str) -> Tensor:
    return torch.from_numpy(np.array([getattr(one, name) for one in facts]))
