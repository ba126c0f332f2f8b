"""A game's table: solved on the spot if it is small, and otherwise once, and kept on disk."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

import torch
from torch import Tensor

from smallwits.core.game import Game, State, title
from smallwits.runtime.progress import say
from smallwits.solvers import limits, soundness, survey
from smallwits.solvers.fingerprint import fingerprint
from smallwits.solvers.induction import Table, solve
from smallwits.solvers.levels import walk
from smallwits.solvers.store import stored_table
from smallwits.solvers.symmetry import BrokenSymmetryError, Symmetry

_open = WeakValueDictionary[str, Table]()
"""By fingerprint, so that two objects of one game share a large table."""


def table_of(game: Game) -> Table:
    """Raises GameTooLargeError for a game that fits in none."""
    if (table := table_if_any(game)) is None:
        raise limits.too_large(game)
    return table


def table_if_any(game: Game) -> Table | None:
    """Built-in games of equal settings share one, as a file may make its game for each copy."""
    settings = vars(game).items()
    if is_built_in(game) and all(isinstance(value, int | str | tuple) for _, value in settings):
        game = _example(type(game), tuple(settings))
    return solved_once(game)


def is_built_in(game: Game) -> bool:
    return type(game).__module__.startswith("smallwits.")


@lru_cache(maxsize=64)
def _example(cls: type[Game], settings: tuple[tuple[str, object], ...]) -> Game:
    """An object that nobody else holds, and so nobody can change."""
    game = cls.__new__(cls)
    vars(game).update(settings)
    return game


@lru_cache(maxsize=4)
def solved_once(game: Game) -> Table | None:
    if survey.looks_too_large(game):
        return None
    states = soundness.checked_sample(game)
    with suppress(limits.GameTooLargeError):
        return _small_table(game) or _large_table(game, states)
    return None


def _small_table(game: Game) -> Table | None:
    if survey.surely_over(game, limits.SMALL):
        return None
    try:
        levels = walk(Symmetry.none(game), limits.SMALL)
    except limits.GameTooLargeError:
        return None
    soundness.check_rules(game, levels.index.states)
    return solve(levels)


def _large_table(game: Game, states: State) -> Table:
    symmetry = Symmetry.of(game, states)
    if (rules := fingerprint(game, states)) is None:
        say(f"Solving {title(game)}, but not keeping it: its rules use what cannot be pickled.")
        return _solved(symmetry)
    table = _open.get(rules) or stored_table(symmetry, rules, lambda: _solved(symmetry))
    return _open.setdefault(rules, table)


def _solved(symmetry: Symmetry) -> Table:
    try:
        return solve(walk(symmetry, limits.MAX_POSITIONS))
    except BrokenSymmetryError:
        name = type(symmetry.game).__name__
        say(f"warning: {name}.symmetries is wrong in some position; solving again without it")
        return _solved(Symmetry.none(symmetry.game))


@dataclass(frozen=True)
class TableSolver:
    """The `Solver` of any game. One that is too large for a table has every move out of reach."""

    game: Game

    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        if table := table_if_any(self.game):
            return table.move_scores(state)
        return torch.where(self.game.legal_moves(state), torch.nan, -torch.inf)

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        return self.move_scores(state).amax(1)
