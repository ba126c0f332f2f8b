"""`evaluate`, `analyze` and `play` for any Game."""

from typing import Annotated, Literal

from pydantic import Field

from smallwits.bounds import Simulations
from smallwits.core.agent import Agent, BestMoves
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS
from smallwits.evaluation import Auditor, PositionAuditor, Report, analysis
from smallwits.evaluation.match import play_match
from smallwits.terminal.board_game import TerminalGame


def evaluate(
    agent: Agent,
    opponent: Agent,
    name: str,
    games: int,
    seed: int,
    *,
    best_move: bool = False,
    simulations: Simulations | None = None,
    positions: str | None = None,
    opening_moves: Annotated[int, Field(ge=0, le=1000)] | None = None,
) -> Report:
    agent, game = _adjusted(agent, simulations, best_move), agent.game
    auditor = PositionAuditor(game, positions) if positions or game.large else Auditor(game)
    verdict = auditor.report(agent)
    match = play_match(agent, opponent, games, seed, opening_moves)
    title = f"Match of {agent.play_name} against {name}, which plays {opponent.play_name}"
    if match.opening_moves:
        title += f", after {match.opening_moves} random moves"
    return Report(verdict.metrics | match.metrics(), f"{verdict.text}\n\n{title}\n{match}")


def play(
    agent: Agent,
    seed: int,
    *,
    seat: Literal["x", "o", "X", "O"] = "x",
    best_move: bool = False,
    simulations: Simulations | None = None,
) -> None:
    TerminalGame(_adjusted(agent, simulations, best_move), SEATS[seat.upper()], seed).play()


def analyze(
    agent: Agent, *, position: str | None = None, simulations: Simulations | None = None
) -> str:
    return str(analysis.analyze(_adjusted(agent, simulations), position))


def _adjusted(agent: Agent, simulations: int | None, best_move: bool = False) -> Agent:
    if simulations is not None:
        if not (searcher := agent.as_searcher()):
            raise UserError("this agent does not search; leave simulations out")
        agent = searcher.with_simulations(simulations)
    return BestMoves(agent) if best_move and agent.drawn_name else agent
