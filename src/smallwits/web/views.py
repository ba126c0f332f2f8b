"""The JSON that describes a board and an agent, shared by the server and by exported pages."""

from functools import lru_cache
from typing import Any

from smallwits.agents.baselines import MinimaxAgent
from smallwits.core.agent import Agent
from smallwits.core.diagram import Diagram
from smallwits.core.game import SEATS, Game, State, seat_name, title
from smallwits.core.registry import spec_of
from smallwits.evaluation.analysis import Move, show_score
from smallwits.search.minimax import WIN


@lru_cache(maxsize=32)
def diagram_of(game: Game) -> Diagram:
    return spec_of(game).diagram(game)


def heading(game: Game) -> str:
    """The title under which the browser lists this game, such as "Hex 4x4"."""
    spec = spec_of(game)
    names = {title(spec.game_class(**options)): name for name, options in spec.boards.items()}
    return names.get(title(game), title(game))


def layout(game: Game) -> dict[str, Any]:
    """The shapes that make up the board, and which to click for each move of X and of O."""
    diagram, moves = diagram_of(game), range(game.num_moves)
    return {
        "aim": diagram.aim,
        "rules": diagram.rules,
        "extra_turn": diagram.extra_turn,
        "counted": diagram.counted,
        "line_loses": game.line_value < 0,
        "places": [place._asdict() for place in diagram.places],
        "presses": {
            seat: {
                game.first_label + move: places
                for move in moves
                if (places := diagram.presses(move, sign))
            }
            for seat, sign in SEATS.items()
        },
    }


def about(agent: Agent) -> dict[str, Any]:
    """Which controls apply to the agent, and the words that describe how it plays."""
    return {
        "searches": agent.as_searcher() is not None,
        "at_random": agent.drawn_name is not None,
        "score_name": agent.score_name,
        "best_name": agent.best_name,
    }


def ending(game: Game, state: State) -> dict[str, Any] | None:
    """Who has won a position, the places that show it, and why. None if nobody has."""
    if not (outcome := game.outcome(state).item()):
        return None
    diagram = diagram_of(game)
    why = {"places": diagram.winning(state), "reason": diagram.reason(state)}
    return {"winner": seat_name(outcome)} | why


def option(agent: Agent, move: Move) -> dict[str, Any]:
    """One legal move, with the agent's score for it and the solver's verdict."""
    score = show_score(move.score)
    if isinstance(agent, MinimaxAgent) and abs(move.score) >= WIN:
        score = "sees a win" if move.score > 0 else "sees a loss"
    return {
        "move": move.move,
        "score": score,
        "outlook": move.outlook,
        "verdict": move.verdict,
        "best": move.best,
        "optimal": move.optimal,
    }
