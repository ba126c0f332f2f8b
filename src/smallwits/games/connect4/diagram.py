"""Draws Connect Four in the browser as discs in a frame. Clicking a column plays in it."""

from smallwits.core.diagram import Place
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.squares import Squares

FOOT = 0.6
"""The height, in cells, of the strip under each column where the agent's score is shown."""


class ConnectFourDiagram(Squares):
    def __init__(self, game: ConnectFour) -> None:
        super().__init__(game, "Discs fall to the bottom. Four in a row wins.")
        self.places = [
            *(place._replace(shape="disc") for place in self.places),
            *(
                Place("column", x, 0, 1, game.rows + FOOT, f"column {x + game.first_label}")
                for x in range(game.columns)
            ),
        ]

    def presses(self, move: int, player: int) -> list[int]:
        return [self.rows * self.columns + move]
