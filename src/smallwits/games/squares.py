"""Draws any game on a grid in the browser."""

import torch

from smallwits.core.diagram import Diagram, Place
from smallwits.core.game import Game, State, boards, line_matrix, seat_name
from smallwits.solvers.soundness import random_games

GAMES_TRIED = 20


class Squares(Diagram):
    """A grid of squares, in which clicking cell n makes move n."""

    def __init__(self, game: Game, aim: str = "") -> None:
        self.game, self.aim = game, aim
        self.rows, self.columns = boards(game, game.initial(1, "cpu")).shape[1:]
        self.places = [
            Place("square", column, row, name=f"row {row + 1}, column {column + 1}")
            for row in range(self.rows)
            for column in range(self.columns)
        ]

    def frames(self, states: State) -> list[str]:
        signs = self.game.cells(states).sign().long().tolist()
        return ["".join(".XO"[sign] for sign in row) for row in signs]

    def presses(self, move: int, player: int) -> list[int]:
        return [move]

    def winning(self, state: State) -> list[int]:
        lines = line_matrix(self.game, state.device)
        full = (self.game.cells(state).float() @ lines).abs() == lines.sum(0)
        return (lines * full).any(1).nonzero()[:, 0].tolist()


class InARow(Squares):
    rules = "Take turns to mark an empty square. A line may run across, down or aslant."

    def reason(self, state: State) -> str:
        loser = seat_name(-self.game.outcome(state).item())
        return f"{loser} made a line, and that loses." if self.game.line_value < 0 else ""


def plain_diagram(game: Game) -> Diagram:
    """Picks how the browser shows a game that has no diagram of its own.

    It is a grid if move n always filled cell n in some random games, and otherwise the game's text.
    """
    states = torch.cat([*random_games(game, GAMES_TRIED)])
    rows, moves = game.legal_moves(states).nonzero().T
    before = states[rows]
    if game.cells(before).shape[1] != game.num_moves or game.has_move_key:
        return Diagram(game)
    was, now = (
        game.cells(s).gather(1, moves[:, None]) for s in (before, game.step(before.clone(), moves))
    )
    return Squares(game) if now.all() and not was.any() else Diagram(game)
