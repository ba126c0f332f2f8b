"""Loads an OpenSpiel game by name, and refuses kinds of game that smallwits cannot audit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from smallwits.core.errors import UserError, require_extra

EXAMPLE = '"clobber(rows=3,columns=4)"'
STDERR = 2


def load(name: str) -> Any:
    require_extra("openspiel", "game=openspiel", "pyspiel")
    import pyspiel

    if (short := name.partition("(")[0]) not in (known := pyspiel.registered_names()):
        close = get_close_matches(short.lower(), known, n=1)
        fix = f"did you mean {close[0]}?" if close else f"give one such as game.name={EXAMPLE}"
        raise UserError(f"OpenSpiel has no game {short!r:.60}; {fix}")
    try:
        with _silence():
            game = pyspiel.load_game(name)
            opening = game.new_initial_state()
    except Exception as error:  # OpenSpiel's C++ errors arrive as many different exception types.
        reason = " ".join(str(error).split())
        raise UserError(
            f"OpenSpiel cannot load {name:.80} ({reason:.200}); write its settings as in {EXAMPLE}"
        ) from None
    kind, kinds = game.get_type(), pyspiel.GameType
    faults = {
        f"is not for two players but {game.num_players()}": game.num_players() != 2,
        "is not played in turns": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
        "has hidden information": kind.information != kinds.Information.PERFECT_INFORMATION,
        "has chance": kind.chance_mode != kinds.ChanceMode.DETERMINISTIC,
        "has other results than a win, a draw and a loss": kind.utility != kinds.Utility.ZERO_SUM
        or (game.min_utility(), game.max_utility()) != (-1, 1),
        "has no observation tensor": not kind.provides_observation_tensor,
        "is over before its first move": opening.is_terminal(),
    }
    for fault in filter(faults.get, faults):
        raise UserError(
            f"{name} {fault}; choose a game that two play in turns, with no chance and nothing"
            f" hidden, such as {EXAMPLE}"
        )
    return game


@contextmanager
def _silence() -> Iterator[None]:
    """Discards stderr, because OpenSpiel's C++ code prints each error as well as raising it."""
    saved = os.dup(STDERR)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        os.dup2(saved, STDERR)
        os.close(saved)
