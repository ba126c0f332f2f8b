"""Draws Hex in the browser as a rhombus of hexagons, with each player's edges coloured."""

from smallwits.core.diagram import Place
from smallwits.core.game import State
from smallwits.games.hex.rules import Hex
from smallwits.games.squares import Squares

PITCH = 3**0.5 / 2
"""The vertical distance between rows, for hexagons of width 1."""
EDGE, SHORT = 0.12, 0.65
"""The thickness of a coloured edge, and how much shorter O's edges are than the board's height."""


class HexDiagram(Squares):
    def __init__(self, game: Hex) -> None:
        super().__init__(game, "X joins the top to the bottom, and O the two sides.")
        size, top, left = game.size, 2 * EDGE, 0.3
        height, shift = (size - 1) * PITCH + 1 / PITCH, (size - 1) / 2
        cells = [
            Place("hexagon", left + x + y / 2, top + y * PITCH, 1, 1 / PITCH, name)
            for _, x, y, _, _, name, _ in self.places
        ]
        self.places = [
            *cells,
            Place("edge", left, 0, size, EDGE, mark="X"),
            Place("edge", left + shift, top + height + EDGE, size, EDGE, mark="X"),
            # board.css skews these two to follow the rhombus, pivoting on their top edge.
            Place("side", 0, top + SHORT, EDGE, height - SHORT, mark="O"),
            Place("side", size + left - 0.1, top, EDGE, height - SHORT, mark="O"),
            Place("room", size + shift + 2 * left, 0, 0, 0),
        ]

    def winning(self, state: State) -> list[int]:
        """A minimal winning chain, found by removing each stone that the win does not need."""
        outcome, chain = self.game.outcome(state), state.clone()
        for cell in range(chain.shape[1]):
            chain[0, cell] = 0
            if self.game.outcome(chain) != outcome:
                chain[0, cell] = state[0, cell]
        return chain[0].nonzero()[:, 0].tolist()
