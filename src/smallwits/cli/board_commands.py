"""`evaluate`, `analyze` and `play` for any Game."""

from smallwits.agents.agent import Agent, BestMoves
from smallwits.cli.board_game import TerminalGame
from smallwits.evaluation import Auditor, Report, analysis
from smallwits.evaluation.match import play_match
from smallwits.games.game import SEATS


def evaluate(
    agent: Agent, opponent: Agent, name: str, games: int, seed: int, *, best_move: bool = False
) -> Report:
    agent = BestMoves(agent) if best_move else agent
    title = f"{agent.play_name} against {name}, which plays {opponent.play_name}"
    verdict = Auditor(agent.game).report(agent)
    match = play_match(agent, opponent, games, seed).report(title)
    return Report(verdict.metrics | match.metrics, f"{verdict.text}\n\n{match.text}")


def play(agent: Agent, seed: int, *, seat: str = "x", best_move: bool = False) -> None:
    TerminalGame(BestMoves(agent) if best_move else agent, SEATS[seat.upper()], seed).play()


def analyze(agent: Agent, *, position: str | None = None) -> str:
    return str(analysis.analyze(agent, position))
