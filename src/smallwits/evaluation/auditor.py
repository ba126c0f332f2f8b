"""The audit as the trainer's evaluator, and its verdict in words."""

from collections.abc import Sequence
from itertools import zip_longest

import torch
from PIL.Image import Image

from smallwits.core.agent import Agent
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game, seat_name
from smallwits.core.metrics import Metrics, Report
from smallwits.evaluation.analysis import analyze
from smallwits.evaluation.audit import Audit, audit
from smallwits.solvers.graph import MAX_POSITIONS, GameTooLargeError, state_graph


class Auditor(Evaluator[Agent]):
    headline = ("audit/mistakes", "audit/losing_lines_x", "audit/losing_lines_o")

    def __init__(self, game: Game) -> None:
        try:
            state_graph(game)  # A game with no table is refused before a run claims its folder.
        except GameTooLargeError:
            raise GameTooLargeError(
                f"{type(game).__name__} is too large to audit whole (over {MAX_POSITIONS:,}"
                " positions, or large = True); train with evaluator=positions evaluator.path=FILE"
            ) from None
        self.game = game

    def measure(self, agent: Agent) -> Metrics:
        return audit(agent).metrics()

    def pictures(self, agent: Agent) -> dict[str, Image]:
        return {"opening/moves": analyze(agent).picture()}

    def report(self, agent: Agent) -> Report:
        result = audit(agent)
        return Report(result.metrics(), f"{_summary(result, agent)}\n\n{_verdict(result, agent)}")


def _summary(result: Audit, agent: Agent) -> str:
    lines = [
        f"Audit of {agent.best_name} in all {result.positions:,} unfinished positions",
        f"  mistakes      {result.mistakes:,}",
        f"  missed wins   {result.missed_wins:,}",
        "  losing lines  "
        + ", ".join(f"{s.losing_lines:,} as {n}" for n, s in result.seats.items()),
        f"Exact chances when it plays {agent.play_name}",
    ]
    for name, seat in result.seats.items():
        win, draw, loss = map(_percent, seat.versus_random)
        lines.append(
            f"  as {name}: against a random player it wins {win}, draws {draw} and loses {loss};"
            f" against its toughest opponent it loses {_percent(seat.exploitability)}"
        )
    return "\n".join(lines)


def _percent(probability: float) -> str:
    return "under 0.01%" if 0 < probability < 1e-4 else f"{probability:.2%}"


def _verdict(result: Audit, agent: Agent) -> str:
    losses = {name: s.shortest_loss for name, s in result.seats.items() if s.shortest_loss}
    if not losses:
        return f"It cannot be beaten, in either seat, when it plays {agent.best_name}."
    seat = min(losses, key=lambda name: len(losses[name]))
    return (
        f"It can be beaten as {' and as '.join(losses)} when it plays {agent.best_name}."
        f" The shortest such game, where it is {seat}:\n\n{show_game(agent.game, losses[seat])}"
    )


def show_game(game: Game, moves: Sequence[int]) -> str:
    """The board after each move, side by side."""
    state, columns = game.initial(1, "cpu"), []
    for move in moves:
        heading = f"{seat_name(game.player(state).item())}: {game.first_label + move}"
        state = game.step(state, torch.tensor([move]))
        lines = [heading, *game.render(state).splitlines()]
        columns.append([line.ljust(max(map(len, lines))) for line in lines])
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join(("  " + "   ".join(row)).rstrip() for row in rows)
