"""Draws Connect Four in the browser as discs in a frame. Clicking a column plays in it."""

from smallwits.core.diagram import Place
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.squares import Squares

HEAD, FOOT, RIM = 0.55, 0.6, 0.12
"""In cells: the strips above and below for a column's number and its score, and the frame's rim."""


class ConnectFourDiagram(Squares):
    rules = (
        "Take turns to drop a disc into a column, where it falls to the lowest free hole."
        " A line may run across, up or aslant. If the frame fills with no line, it is a draw."
    )

    def __init__(self, game: ConnectFour) -> None:
        super().__init__(game, "Four of your discs in a row wins.")
        height, labels = (
            game.rows + 2 * RIM,
            [str(x + game.first_label) for x in range(game.columns)],
        )
        self.places = [
            *(it._replace(shape="disc", x=RIM + it.x, y=HEAD + RIM + it.y) for it in self.places),
            *(
                Place("column", RIM + x, 0, 1, HEAD + height + FOOT, f"column {label}")
                for x, label in enumerate(labels)
            ),
            *(Place("label", RIM + x, 0, 1, HEAD, mark=label) for x, label in enumerate(labels)),
            Place("frame", 0, HEAD, game.columns + 2 * RIM, height),
        ]

    def presses(self, move: int, player: int) -> list[int]:
        return [self.rows * self.columns + move]
