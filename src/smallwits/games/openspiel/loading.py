"""Loads an OpenSpiel game by name, and refuses kinds of game that smallwits cannot audit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from smallwits.core.errors import UserError, require_extra
from smallwits.core.traits import Traits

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
        "does not list its chances": kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC,
        "is not zero-sum": kind.utility not in (kinds.Utility.ZERO_SUM, kinds.Utility.CONSTANT_SUM),
        "has no observation tensor": not tensor_size(game),
        "is over before its first move": opening.is_terminal(),
    }
    for fault in filter(faults.get, faults):
        raise UserError(
            f"{name} {fault}; choose a zero-sum game that two play in turns, such as {EXAMPLE}"
        )
    return game


def traits_of(game: Any) -> Traits:
    kind = game.get_type()
    return Traits(
        chance=kind.chance_mode != kind.ChanceMode.DETERMINISTIC,
        hidden=kind.information != kind.Information.PERFECT_INFORMATION,
        payoffs=stake_of(game) != 1,
    )


def stake_of(game: Any) -> float:
    return (game.max_utility() - game.min_utility()) / 2


def uses_information_tensor(game: Any) -> bool:
    """Whether a network sees all that a player has seen, and not only the present observation."""
    return traits_of(game).hidden and game.get_type().provides_information_state_tensor


def tensor_size(game: Any) -> int:
    if uses_information_tensor(game):
        return game.information_state_tensor_size()
    return game.observation_tensor_size() if game.get_type().provides_observation_tensor else 0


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
