"""Gives a game's solution table: from memory, from disk, or by solving the game."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from smallwits.core.game import Game, State, class_name, title
from smallwits.runtime.progress import say
from smallwits.solvers import soundness
from smallwits.solvers.cache_keys import rules_key, shared_instance
from smallwits.solvers.induction import SolutionTable, solve
from smallwits.solvers.levels import find_levels
from smallwits.solvers.limits import GameTooLargeError
from smallwits.solvers.size import Size, size_of, too_large
from smallwits.solvers.store import stored_table
from smallwits.solvers.symmetry import BrokenSymmetryError, Symmetry


def table_of(game: Game) -> SolutionTable:
    """Raises GameTooLargeError if the game is too large to solve."""
    if (table := table_if_any(game)) is None:
        raise too_large(game)
    return table


def table_if_any(game: Game) -> SolutionTable | None:
    """None if the game is too large to solve."""
    return solved_once(shared_instance(game))


@lru_cache(maxsize=4)
def solved_once(game: Game) -> SolutionTable | None:
    """Solves the game, and caches the table in memory until `forget_if_changed` clears it."""
    if (size := size_of(game)) is Size.TOO_LARGE:
        return None
    sample = soundness.checked_sample(game)
    if size is Size.SMALL:
        with suppress(GameTooLargeError):  # The estimate was too low.
            return _small_table(game)
    with suppress(GameTooLargeError):
        return _large_table(game, sample)
    return None


def _small_table(game: Game) -> SolutionTable:
    levels = find_levels(Symmetry.none(game), Size.SMALL)
    soundness.check_rules(game, levels.index.states)
    return solve(levels)


def _large_table(game: Game, sample: State) -> SolutionTable:
    symmetry = Symmetry.of(game, sample)
    if key := rules_key(game):
        return stored_table(symmetry, key, sample, lambda: _solve_large(symmetry))
    say(
        f"Solving {title(game)}, but not keeping it. To keep the solution for later calls, give"
        " its class a version, as in `version = 1`, and only plain data as attributes."
    )
    return _solve_large(symmetry)


def _solve_large(symmetry: Symmetry) -> SolutionTable:
    try:
        return solve(find_levels(symmetry, Size.LARGE))
    except BrokenSymmetryError:
        name = class_name(symmetry.game)
        say(f"warning: {name}.symmetries is wrong in some position; solving again without it")
        return _solve_large(Symmetry.none(symmetry.game))


@dataclass(frozen=True)
class TableSolver:
    """The default `Solver`. In a game that is too large for a table, each legal move scores NaN."""

    game: Game

    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        if table := table_if_any(self.game):
            return table.move_scores(state)
        return torch.where(self.game.legal_moves(state), torch.nan, -torch.inf)

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        return self.move_scores(state).amax(1)
