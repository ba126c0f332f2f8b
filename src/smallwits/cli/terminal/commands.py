"""The `evaluate`, `analyze`, `play`, `league` and `prove` commands for any `Game`."""

from typing import Annotated

from pydantic import Field

from smallwits.cli.terminal.board_game import TerminalGame
from smallwits.core.agent import Agent
from smallwits.core.bounds import Count, OpeningMoves, Positive, Simulations
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS
from smallwits.evaluation import Report, analysis, proof
from smallwits.evaluation.board_auditor import BoardAuditor
from smallwits.evaluation.match import play_match
from smallwits.league.board_referee import BoardReferee
from smallwits.league.round_robin import League
from smallwits.outside.adapt import as_game
from smallwits.outside.examined import examined

Depth = Annotated[int, Field(ge=1, le=100)]


def evaluate(
    agent: Agent,
    opponent: Agent,
    name: str,
    games: int,
    seed: int,
    *,
    best_move: bool = False,
    simulations: Simulations | None = None,
    depth: Depth | None = None,
    positions: str | None = None,
    opening_moves: OpeningMoves | None = None,
    whole: bool | None = None,
) -> Report:
    agent, game = examined(_with_options(agent, simulations, depth, best_move)), agent.game
    verdict = BoardAuditor(game, positions).report_on_request(agent, whole)
    match = play_match(agent, opponent, games, seed, opening_moves)
    heading = f"Match of {agent.play_name} against {name}, which plays {opponent.play_name}"
    if match.opening_moves:
        heading += f", after {match.opening_moves} random moves"
    return verdict + Report(match.metrics(), f"\n{heading}\n{match}")


def play(
    agent: Agent,
    seed: int,
    *,
    seat: proof.Seat = "x",
    best_move: bool = False,
    simulations: Simulations | None = None,
    depth: Depth | None = None,
) -> None:
    agent = _with_options(agent, simulations, depth, best_move)
    TerminalGame(agent, SEATS[seat.upper()], seed).play()


def analyze(
    agent: Agent,
    *,
    position: str | None = None,
    simulations: Simulations | None = None,
    depth: Depth | None = None,
) -> str:
    return str(analysis.analyze(_with_options(agent, simulations, depth), position))


def league(league: League, *, opening_moves: OpeningMoves | None = None) -> BoardReferee:
    game = as_game(league.game)
    return BoardReferee(game, league.trust, league.move_seconds, opening_moves)


def prove(
    agent: Agent,
    *,
    seat: proof.Seat = "x",
    target: proof.Target | None = None,
    max_positions: Count = proof.MAX_POSITIONS,
    max_seconds: Positive = proof.MAX_SECONDS,
    best_move: bool = False,
    simulations: Simulations | None = None,
    depth: Depth | None = None,
) -> Report:
    agent = _with_options(agent, simulations, depth)
    return proof.prove(agent, seat, target, max_positions, max_seconds, best_move).report()


def _with_options(
    agent: Agent, simulations: int | None, depth: int | None, best_move: bool = False
) -> Agent:
    agent = agent.with_depth(depth) if depth else agent
    if simulations is not None:
        if not (searcher := agent.as_searcher()):
            raise UserError("this agent does not search; leave simulations out")
        agent = searcher.with_simulations(simulations)
    return agent.held_to_best() if best_move else agent
