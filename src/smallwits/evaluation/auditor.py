"""The audit as the trainer's evaluator, and its verdict in words."""

from collections.abc import Sequence
from itertools import zip_longest

import torch
from PIL.Image import Image

from smallwits.agents import Agent
from smallwits.evaluation.audit import Audit, audit
from smallwits.evaluation.evaluator import Evaluator, Metrics, Report
from smallwits.evaluation.pictures import opening_picture
from smallwits.games import Game
from smallwits.games.game import seat_name


class Auditor(Evaluator[Agent]):
    headline = ("audit/mistakes", "audit/losing_lines_x", "audit/losing_lines_o")

    def __init__(self, game: Game) -> None:
        self.game = game

    def measure(self, agent: Agent) -> Metrics:
        return audit(agent).metrics()

    def pictures(self, agent: Agent) -> dict[str, Image]:
        return {"opening/moves": opening_picture(agent)}

    def report(self, agent: Agent) -> Report:
        result = audit(agent)
        return Report(result.metrics(), f"{_figures(result)}\n\n{self._verdict(result)}")

    def _verdict(self, result: Audit) -> str:
        losses = {name: s.shortest_loss for name, s in result.seats.items() if s.shortest_loss}
        if not losses:
            return "It cannot be beaten: no line of play defeats its best moves, in either seat."
        seat = min(losses, key=lambda name: len(losses[name]))
        return (
            f"It can be beaten as {' and as '.join(losses)}."
            f" The shortest game that beats its best moves, where it plays {seat}:\n\n"
            + show_game(self.game, losses[seat])
        )


def _figures(result: Audit) -> str:
    lines = [
        f"Audit of all {result.positions:,} unfinished positions",
        f"  mistakes      {result.mistakes:,}",
        f"  missed wins   {result.missed_wins:,}",
    ]
    for name, seat in result.seats.items():
        win, draw, loss = seat.versus_random
        lines += [
            f"  as {name}          {seat.losing_lines:,} losing lines;"
            f" against a random player it wins {win:.2%}, draws {draw:.2%}, loses {loss:.2%}"
        ]
    return "\n".join(lines)


def show_game(game: Game, moves: Sequence[int]) -> str:
    """The board after each move, side by side."""
    state, columns = game.initial(1, "cpu"), []
    for move in moves:
        heading = f"{seat_name(game.player(state).item())}: {move}"
        state = game.step(state, torch.tensor([move]))
        lines = [heading, *game.render(state).splitlines()]
        columns.append([line.ljust(max(map(len, lines))) for line in lines])
    rows = zip_longest(*columns, fillvalue="")
    return "\n".join(("  " + "   ".join(row)).rstrip() for row in rows)
