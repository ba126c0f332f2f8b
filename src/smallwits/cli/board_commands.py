"""`evaluate`, `analyze` and `play` for any Game."""

from smallwits.agents.agent import Agent, BestMoves
from smallwits.cli.board_game import TerminalGame
from smallwits.evaluation import Auditor, Report
from smallwits.evaluation.match import play_match
from smallwits.evaluation.pictures import show_score
from smallwits.games.game import SEATS, seat_name
from smallwits.games.graph import state_graph
from smallwits.games.solver import VERDICTS, solve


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
    state = (
        agent.game.initial(1, "cpu") if position is None else agent.game.parse_unfinished(position)
    )
    game, graph = agent.game, state_graph(agent.game)
    solution, node = solve(graph), graph.nodes(state)[0]
    scores, best = agent.scores(state)[0].float().tolist(), agent.best_moves(state)[0]
    lines = [
        game.render(state),
        f"\n{seat_name(game.player(state).item())} to move\n",
        f"move  {agent.score_name:>11}  perfect play",
    ]
    for move in sorted(graph.legal[node].nonzero()[:, 0].tolist(), key=lambda m: -scores[m]):
        verdict = VERDICTS[int(solution.move_values[node, move])]
        verdict += " at once" if solution.wins_at_once[node, move] else ""
        remark = f"<- {agent.best_name}" if best[move] else ""
        remark += ", a mistake" if best[move] and not solution.optimal[node, move] else ""
        lines.append(f"{move:>4}  {show_score(scores[move]):>11}  {verdict:<12}  {remark}".rstrip())
    return "\n".join(lines)
