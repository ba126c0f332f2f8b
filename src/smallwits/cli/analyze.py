"""`analyze`: what an agent thinks of each move, beside the solver's verdict."""

from dataclasses import dataclass

from smallwits.agents import Agent
from smallwits.cli.config import Job
from smallwits.cli.request import Request
from smallwits.evaluation.pictures import show_score
from smallwits.games import State
from smallwits.games.game import seat_name
from smallwits.games.graph import state_graph
from smallwits.games.solver import VERDICTS, solve


@dataclass
class Analyze(Request):
    position: str | None


def job(job: Job) -> None:
    request = Analyze.of(job)
    agent = request.load(job)
    game, text = agent.game, request.position
    print(analysis(agent, game.initial(1, "cpu") if text is None else game.parse_unfinished(text)))


def analysis(agent: Agent, state: State) -> str:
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
