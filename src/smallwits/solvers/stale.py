"""Drops what was worked out for a game object, once its settings or its rules have changed."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from smallwits.core.game import Game, line_matrix, title
from smallwits.solvers.fingerprint import fingerprint
from smallwits.solvers.graph import state_graph
from smallwits.solvers.survey import surely_over
from smallwits.solvers.tables import table_if_any

_versions = WeakKeyDictionary[Game, str | None]()


def forget_if_changed(game: object) -> None:
    """Every public function calls this first, since the caches go by the object's identity."""
    if not (isinstance(game, Game) and isinstance(game, Hashable)):
        return
    is_built_in = type(game).__module__.startswith("smallwits.")
    version = title(game) if is_built_in else fingerprint(game, game.initial(1, "cpu"))
    if version is None or _versions.get(game, version) != version:
        for cached in (line_matrix, state_graph, surely_over, table_if_any):
            cached.cache_clear()
    _versions[game] = version
