"""`evaluate`, `analyze` and `play` for any Game."""

from smallwits.agents import Agent, SearchAgent
from smallwits.agents.agent import BestMoves
from smallwits.cli.board_game import TerminalGame
from smallwits.errors import UserError
from smallwits.evaluation import Auditor, PositionAuditor, Report, analysis
from smallwits.evaluation.match import play_match
from smallwits.games.game import SEATS

VARIED_OPENING = 4
"""Two agents that search would otherwise play the same game every time."""


def evaluate(
    agent: Agent,
    opponent: Agent,
    name: str,
    games: int,
    seed: int,
    *,
    best_move: bool = False,
    simulations: int | None = None,
    positions: str | None = None,
    opening_moves: int | None = None,
) -> Report:
    agent, large = _adjusted(agent, simulations, best_move), agent.game.large
    opening_moves = VARIED_OPENING * large if opening_moves is None else opening_moves
    title = f"{agent.play_name} against {name}, which plays {opponent.play_name}"
    title += f", after {opening_moves} random moves" * bool(opening_moves)
    auditor = PositionAuditor(agent.game, positions) if positions or large else Auditor(agent.game)
    verdict = auditor.report(agent)
    match = play_match(agent, opponent, games, seed, opening_moves).report(title)
    return Report(verdict.metrics | match.metrics, f"{verdict.text}\n\n{match.text}")


def play(
    agent: Agent,
    seed: int,
    *,
    seat: str = "x",
    best_move: bool = False,
    simulations: int | None = None,
) -> None:
    TerminalGame(_adjusted(agent, simulations, best_move), SEATS[seat.upper()], seed).play()


def analyze(agent: Agent, *, position: str | None = None, simulations: int | None = None) -> str:
    return str(analysis.analyze(_adjusted(agent, simulations), position))


def _adjusted(agent: Agent, simulations: int | None, best_move: bool = False) -> Agent:
    if simulations is not None:
        if not isinstance(agent, SearchAgent):
            raise UserError("this agent does not search; leave simulations out")
        agent = agent.with_simulations(simulations)
    return BestMoves(agent) if best_move and agent.drawn_name else agent
