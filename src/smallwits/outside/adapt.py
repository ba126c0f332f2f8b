"""Wraps a user's function, class or library agent as an `OutsideAgent`."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from smallwits.core.agent import Agent, BaseAgent, BestMoves
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame, Game, class_name, title
from smallwits.core.origin import is_built_in
from smallwits.core.plain_game import PlainGame
from smallwits.core.registry import DEFAULT_GAME, GAMES, spec_named, spec_of
from smallwits.outside.agent import Copy, History, OutsideAgent
from smallwits.outside.batched import BatchedCopy
from smallwits.outside.code import Source
from smallwits.outside.faults import TAKES, loading
from smallwits.outside.function import FunctionCopy, HistoryFunction
from smallwits.outside.guard import Guard
from smallwits.outside.openspiel import is_openspiels
from smallwits.plain.game import batched


def adapted(
    source: Source, game: BaseGame | None, interface: str | None, move_seconds: float | None
) -> BaseAgent:
    """Loads the agent and wraps it.

    If `game` is None, an `Agent` plays its own game, and anything else plays the first built-in
    game that has its interface.
    """

    def load() -> tuple[Any, Guard]:
        guard = Guard(source.name, move_seconds, source.modules())
        with guard:
            found = source.load()
            is_class = isinstance(found, type) and issubclass(found, BaseAgent)
            found = _instance(found, source.name, game) if is_class else found
            return spec_of(game).adopt(found, game) if game else found, guard

    found, guard = load()
    if isinstance(found, BaseAgent):
        _check_has_game(found, source.name)
        if not isinstance(found, Agent):
            return _with_own_modules(found, guard)
        game = game or found.game
        return OutsideAgent(BatchedCopy(found, guard), lambda: BatchedCopy(*load()))

    interface = interface or ("openspiel" if is_openspiels(found) else None)
    home = first_game_with(interface) if interface else DEFAULT_GAME
    board = as_game(game or spec_named(home).game_class())
    copy = _through(interface, board, home) if interface else _plain(found, board, source.name)
    kept = copy(found, guard)
    if kept.history is History.UNSEEN:
        return OutsideAgent(kept, lambda: copy(*load()))
    # An agent that is told the moves so far can see a new game start, so it needs no reloading.
    return OutsideAgent(kept, partial(copy, found, guard))


def guarded(agent: Agent, name: str, move_seconds: float | None) -> OutsideAgent:
    """Wraps an `Agent` object so that its faults name the position and its moves can time out.

    With `move_seconds=None` there is no time limit, and audits are never shortened for its speed.
    """
    if isinstance(agent, OutsideAgent):
        return agent
    _check_has_game(agent, name)
    copy = partial(BatchedCopy, agent, Guard(name, move_seconds, None))
    return OutsideAgent(copy(), copy)


def guarded_unless_built_in(agent: Agent) -> Agent:
    """Applies `guarded`, with no time limit, to a user's class. A built-in agent is unchanged."""
    return agent if is_built_in_agent(agent) else guarded(agent, type(agent).__name__, None)


def is_built_in_agent(agent: Agent) -> bool:
    """Like `is_built_in`, but `BestMoves` counts as whatever agent it wraps."""
    return is_built_in_agent(agent.agent) if isinstance(agent, BestMoves) else is_built_in(agent)


def as_game(game: object) -> Game:
    game = batched(game)
    if not isinstance(game, Game):
        shown = title(game) if isinstance(game, BaseGame) else f"{game!r:.60}"
        raise UserError(f"{shown} is not a game that fits; give one, as in make_game('tictactoe')")
    return game


def first_game_with(interface: str) -> str:
    """The name of the first built-in game that has an adapter for this library."""
    known = {it: name for name in reversed(GAMES) for it in spec_named(name).interfaces}
    if interface not in known:
        raise UserError(f"there is no interface {interface!r}; choose {one_of(known)}")
    return known[interface]


def _check_has_game(agent: BaseAgent, name: str) -> None:
    if not isinstance(getattr(agent, "game", None), BaseGame):
        raise UserError(f"{name} does not say what it plays; give it a `game` attribute")
    if isinstance(agent.game, PlainGame):
        raise UserError(
            f"{name} gets batches of states; set its game to make_game({class_name(agent.game)}())"
        )


def _plain(function: Any, game: Game, name: str) -> Callable[[Any, Guard], Copy]:
    """Checks a user's function of one `Position`, and gives a factory that wraps it as a `Copy`."""
    if isinstance(function, type) or not callable(function):
        raise UserError(f"{name} is not an agent; name a function, or a subclass of Agent")
    if _needs_more_arguments(function):
        raise UserError(
            f"{name} cannot be called with a position alone; {TAKES}."
            " Name a ConnectX submission as kaggle:FILE"
        )
    return lambda found, guard: FunctionCopy(found, game, guard, game.first_label)


def _through(interface: str, game: Game, home: str) -> Callable[[Any, Guard], Copy]:
    """Gives a factory that wraps another library's agent as a `Copy`.

    `home` is the game that the error suggests if `game` has no adapter for that library.
    """
    if not (adapt := spec_of(game).interfaces.get(interface)):
        raise UserError(
            f"{title(game)} has no {interface} interface;"
            f" choose a game that has, such as game={home}"
        )

    def copy(found: Any, guard: Guard) -> Copy:
        with guard:  # The adapter may run the user's code, as Kaggle's runs the submission's file.
            function = adapt(found, game)
        history = function.history if isinstance(function, HistoryFunction) else History.UNSEEN
        return FunctionCopy(function, game, guard, first_label=0, history=history)

    return copy


def _needs_more_arguments(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None)
    except (TypeError, ValueError) as error:
        return isinstance(error, TypeError)  # Compiled code may have no signature.
    return False


def _instance(cls: Any, name: str, game: BaseGame | None) -> BaseAgent:
    wanted = inspect.signature(cls).parameters.get("game")
    needs_game = wanted and wanted.default is wanted.empty
    with loading(name):
        try:
            return cls(game=game or spec_named(DEFAULT_GAME).game_class()) if needs_game else cls()
        except TypeError as error:
            raise UserError(
                f"{name} must be complete, and take no arguments but `game`: {error}"
            ) from error


def _with_own_modules(agent: BaseAgent, guard: Guard) -> BaseAgent:
    """Runs a cribbage policy's public methods under its guard, so late imports find its modules."""

    def call(method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        with guard:
            return method(*arguments, **keywords)

    if not guard.modules:
        return agent
    for name, _ in inspect.getmembers(type(agent), inspect.isfunction):
        if not name.startswith("_"):
            vars(agent)[name] = partial(call, getattr(agent, name))
    return agent
