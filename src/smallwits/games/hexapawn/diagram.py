"""Draws Hexapawn in the browser as a 3x3 chessboard.

A move takes two clicks: on a pawn, and then on the square that it moves to.
"""

from smallwits.core.diagram import Place
from smallwits.games.hexapawn.rules import Hexapawn, squares_of
from smallwits.games.squares import Squares


class HexapawnDiagram(Squares):
    def __init__(self, game: Hexapawn) -> None:
        super().__init__(
            game,
            "Pawns move as in chess: choose one, and then its square."
            " Reach the far row, or leave the other side no move.",
        )
        self.places = [
            Place("pawn" if (x + y) % 2 else "pawn dark", x, y, name=f"{'abc'[x]}{3 - y}")
            for y in range(3)
            for x in range(3)
        ]

    def presses(self, move: int, player: int) -> list[int]:
        return list(squares_of(move, player))
