"""From anyone's agent to ours."""

import inspect
from typing import Any

from smallwits.core.agent import Agent
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame, Game, title
from smallwits.outside.agent import OutsideAgent
from smallwits.outside.faults import TAKES
from smallwits.outside.function import FunctionAgent
from smallwits.outside.guarded import GuardedAgent
from smallwits.outside.openspiel import is_openspiels
from smallwits.registry import DEFAULT_GAME, GAMES, spec_named, spec_of


def from_function(
    function: Any,
    game: BaseGame[Any] | None,
    interface: str | None,
    name: str,
    move_seconds: float,
) -> Agent:
    """With no game, it plays the first that has its interface."""
    interface = interface or ("openspiel" if is_openspiels(function) else None)
    home = first_game_with(interface) if interface else DEFAULT_GAME
    game = board_game(game or spec_named(home).game_class())
    if interface:
        if not (adapt := spec_of(game).interfaces.get(interface)):
            raise UserError(
                f"{title(game)} has no {interface} interface;"
                f" choose a game that has, such as game={home}"
            )
        function = adapt(function, game)
    elif isinstance(function, type) or not callable(function):
        raise UserError(f"{name} is no agent; name a function, or a subclass of Agent")
    elif _needs_more_arguments(function):
        raise UserError(f"{name} cannot be called with a position alone; {TAKES}")
    first_label = 0 if interface else game.first_label
    return OutsideAgent(FunctionAgent(function, game, name, first_label, move_seconds))


def guarded(agent: Agent, name: str, move_seconds: float | None) -> Agent:
    """With no time limit, it is never taken for slow either."""
    if isinstance(agent, OutsideAgent):
        return agent
    if not isinstance(getattr(agent, "game", None), Game):
        raise UserError(f"{name} does not say what it plays; give it a `game` attribute")
    return OutsideAgent(GuardedAgent(agent, name, move_seconds), timed=bool(move_seconds))


def board_game(game: object) -> Game:
    if not isinstance(game, Game):
        shown = title(game) if isinstance(game, BaseGame) else f"{game!r:.60}"
        raise UserError(f"{shown} is no board game; give one, as in make_game('tictactoe')")
    return game


def first_game_with(interface: str) -> str:
    known = {it: name for name in reversed(GAMES) for it in spec_named(name).interfaces}
    if interface not in known:
        raise UserError(f"there is no interface {interface!r}; choose {one_of(known)}")
    return known[interface]


def _needs_more_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError) as error:
        return isinstance(error, TypeError)  # Compiled code may have no signature.
    return False
