"""Drops what was worked out for a game object, once its settings or its rules have changed."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from smallwits.core.game import Game, line_matrix
from smallwits.solvers.fingerprint import fingerprint
from smallwits.solvers.graph import state_graph
from smallwits.solvers.survey import surely_over
from smallwits.solvers.tables import is_built_in, solved_once

_versions = WeakKeyDictionary[Game, str | None]()


def forget_if_changed(game: object) -> None:
    """Every public function calls this first, since the caches go by the object's identity."""
    if not (isinstance(game, Game) and isinstance(game, Hashable)):
        return
    version = repr(vars(game)) if is_built_in(game) else fingerprint(game, game.initial(1, "cpu"))
    if version is None or _versions.get(game, version) != version:
        for cached in (line_matrix, state_graph, surely_over, solved_once):
            cached.cache_clear()
    _versions[game] = version
