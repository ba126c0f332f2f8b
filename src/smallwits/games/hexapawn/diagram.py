"""Draws Hexapawn in the browser as a 3x3 chessboard.

A move takes two clicks: on a pawn, and then on the square that it moves to.
"""

from smallwits.core.diagram import Place
from smallwits.core.game import State, boards, seat_name
from smallwits.games.hexapawn.rules import Hexapawn, squares_of
from smallwits.games.squares import Squares

FILES, MARGIN = "abc", 0.3


class HexapawnDiagram(Squares):
    rules = (
        "Choose one of your pawns, and then its square. A pawn steps one square forward if that is"
        " empty, or takes an enemy pawn one square forward and to the side. Choose a pawn again to"
        " let it go. X starts at the bottom, and moves first."
    )

    def __init__(self, game: Hexapawn) -> None:
        super().__init__(game, "Get a pawn to the far row, or leave the other side no move.")
        self.places = [
            *(
                Place("pawn" if (x + y) % 2 else "pawn dark", MARGIN + x, y, name=f"{file}{3 - y}")
                for y in range(3)
                for x, file in enumerate(FILES)
            ),
            *(Place("label", MARGIN + x, 3, 1, MARGIN, mark=file) for x, file in enumerate(FILES)),
            *(Place("label", 0, y, MARGIN, 1, mark=str(3 - y)) for y in range(3)),
        ]

    def presses(self, move: int, player: int) -> list[int]:
        return list(squares_of(move, player))

    def reason(self, state: State) -> str:
        winner, board = self.game.outcome(state).item(), boards(self.game, state)[0]
        if winner in board[0 if winner > 0 else -1]:
            return f"{seat_name(winner)} reached the far row."
        return f"{seat_name(-winner)} has no move left."
