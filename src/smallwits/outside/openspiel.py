"""OpenSpiel's bots and policies. They are shown its own state, reached by a line of moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import title
from smallwits.outside.faults import AnswerError
from smallwits.outside.function import Function, Position

ONE_EACH = "give a list with one for each player"


def is_openspiels(agent: object) -> bool:
    """Whether it is a bot or a policy, or one for each seat."""
    seats = agent if isinstance(agent, list | tuple) and len(agent) == 2 else [agent]
    return all(hasattr(it, "inform_action") or hasattr(it, "action_probabilities") for it in seats)


@dataclass(frozen=True)
class Twin:
    """A game's counterpart in OpenSpiel, whose moves have the same numbers."""

    name: Callable[[Any], str]
    line_to: Callable[[Any, Position], Sequence[int]]
    """Some moves that lead to a position."""

    def __call__(self, agent: Any, game: Any) -> Function:
        require_extra("openspiel", "an OpenSpiel agent", "pyspiel")
        import pyspiel

        if not is_openspiels(agent):
            raise UserError(
                f"{agent!r:.60} is no OpenSpiel agent; give a bot, a policy, or one for each player"
            )
        rules = pyspiel.load_game(self.name(game))
        if type(agent) is pyspiel.Bot:  # It does not tell its seat, and crashes in the other.
            raise UserError(f"that bot may be made for one seat; {ONE_EACH}")
        by_player = agent if isinstance(agent, list | tuple) else [agent, agent]

        def function(position: Position) -> object:
            line, state = self.line_to(game, position), rules.new_initial_state()
            for move in line:
                state.apply_action(move)
            if state.legal_actions() != position.legal_moves:
                raise AnswerError(f"has other moves than {title(game)}", "use game=openspiel")
            mover = by_player[state.current_player()]
            if hasattr(mover, "player_id") and mover.player_id() != state.current_player():
                raise AnswerError("is made for the other seat", ONE_EACH)
            if hasattr(mover, "action_probabilities"):
                return mover.action_probabilities(state)
            return _step(mover, rules.new_initial_state(), line)

        return function


def _step(bot: Any, state: Any, line: Sequence[int]) -> object:
    """Few bots have `restart_at`, so one that keeps track is told the game from its start."""
    bot.restart()
    for move in line:
        bot.inform_action(state, state.current_player(), move)
        state.apply_action(move)
    return bot.step(state)
