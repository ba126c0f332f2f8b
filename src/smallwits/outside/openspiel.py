"""Adapts OpenSpiel's bots and policies. A bot is driven as its `evaluate_bots` would do it."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import title
from smallwits.outside.agent import History
from smallwits.outside.faults import AnswerError
from smallwits.outside.function import Function, HistoryFunction, Position

_driver_of: dict[int, object] = {}
"""Maps a bot's id to its driver: a token for the copy of the agent that used the bot last.

All copies share one bot object, so a hint in `play` can restart the bot in the middle of a game. A
copy that finds another driver here restarts the bot and replays its own game.
"""
ONE_EACH = "give a list with one for each player"


def is_openspiels(agent: object) -> bool:
    """Whether this is an OpenSpiel bot or policy, or a pair of them with one for each seat."""
    return all(hasattr(it, "inform_action") or _is_policy(it) for it in _seats(agent))


def _is_policy(agent: object) -> bool:
    return all(hasattr(it, "action_probabilities") for it in _seats(agent))


def _seats(agent: Any) -> Sequence[Any]:
    return agent if isinstance(agent, list | tuple) and len(agent) == 2 else [agent, agent]


@dataclass(frozen=True)
class OpenSpielAdapter:
    """Plays an OpenSpiel agent in one of our games. The two games must number moves alike."""

    name: Callable[[Any], str]
    """Gives the string that `pyspiel.load_game` takes for our game."""
    line_to: Callable[[Any, Position], Sequence[int]]
    """Gives some moves that lead to a position, for when it is asked about outside a game."""

    def __call__(self, agent: Any, game: Any) -> Function:
        require_extra("openspiel", "an OpenSpiel agent", "pyspiel")
        import pyspiel

        if not is_openspiels(agent):
            raise UserError(
                f"{agent!r:.60} is not an OpenSpiel agent; give a bot, a policy, or one per player"
            )
        rules = pyspiel.load_game(self.name(game))
        if type(agent) is pyspiel.Bot:  # A C++ bot hides its seat, and crashes in the wrong one.
            raise UserError(f"that bot may be made for one seat; {ONE_EACH}")
        by_player = _seats(agent)
        known: list[int] = []  # The moves that the bot has been told or has made.
        driver = object()

        def function(position: Position) -> object:
            nonlocal known
            line = [*(self.line_to(game, position) if position.line is None else position.line)]
            state = _after(rules, line)
            if state.legal_actions() != position.legal_moves:
                raise AnswerError(
                    f"has different legal moves from {title(game)}", "use game=openspiel"
                )
            mover = by_player[state.current_player()]
            if hasattr(mover, "player_id") and mover.player_id() != state.current_player():
                raise AnswerError("is made for the other seat", ONE_EACH)
            if hasattr(mover, "action_probabilities"):
                return mover.action_probabilities(state)
            goes_on = position.line is not None and _driver_of.get(id(mover)) is driver
            if not (goes_on and line[: len(known)] == known):
                known, _driver_of[id(mover)] = _restart(mover, state), driver
            for made in range(len(known), len(line)):
                before = _after(rules, line[:made])
                mover.inform_action(before, before.current_player(), line[made])
            known = [*line, move := mover.step(state)]
            return move

        return HistoryFunction(
            function, History.ANY_ORDER if _is_policy(agent) else History.IN_ORDER
        )


def _restart(bot: Any, state: Any) -> list[int]:
    """Restarts a bot that is to move at `state`. Gives the moves that it need not be told."""
    if hasattr(bot, "restart"):
        bot.restart()
    # The `restart_at` that a bot inherits from OpenSpiel's C++ only raises an error.
    if not inspect.isfunction(getattr(type(bot), "restart_at", None)):
        return []
    # A bot is never informed of its own moves, so if it has already moved, restart it at `state`.
    has_moved = any(made.player == state.current_player() for made in state.full_history())
    bot.restart_at(start := state.clone() if has_moved else state.get_game().new_initial_state())
    return start.history()


def _after(rules: Any, line: Sequence[int]) -> Any:
    state = rules.new_initial_state()
    for move in line:
        state.apply_action(move)
    return state
