"""Clears cached solutions when a game's rules or settings change."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from smallwits.core.errors import UserError
from smallwits.core.game import Game, class_name, line_matrix
from smallwits.solvers.cache_keys import RulesKey, rules_key
from smallwits.solvers.extensive.solution import solution_once
from smallwits.solvers.extensive.walk import walked_once
from smallwits.solvers.graph import state_graph
from smallwits.solvers.size import surely_over
from smallwits.solvers.tables import solved_once

UNHASHABLE = "__hash__ is None, and a game must be hashable; use @dataclass(eq=False)"
_last_keys = WeakKeyDictionary[Game, RulesKey | None]()


def forget_if_changed(game: object) -> None:
    """Clears the caches, unless the game is known to be the same as at the previous call.

    Each public function calls this first, since the caches look games up by identity. A game with
    no `rules_key` may have changed in ways that we cannot see, so it always counts as changed.
    """
    if not isinstance(game, Game):
        return
    if not isinstance(game, Hashable):
        raise UserError(f"{class_name(game)}.{UNHASHABLE}")
    key = rules_key(game)
    if key is None or _last_keys.get(game, key) != key:
        forget_all()
    if key is None or _last_keys.get(game) != key:
        game.forget_walk()
    _last_keys[game] = key


def forget_all() -> None:
    for cached in (line_matrix, state_graph, surely_over, solved_once, walked_once, solution_once):
        cached.cache_clear()
