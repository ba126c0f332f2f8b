"""Draws Hex in the browser as a rhombus of hexagons, with each player's edges coloured."""

from smallwits.core.diagram import Place
from smallwits.core.game import State
from smallwits.games.hex.rules import Hex
from smallwits.games.squares import Squares

PITCH = 3**0.5 / 2
"""The vertical distance between rows, for hexagons of width 1."""
RIM = 0.16
"""How far the coloured edges stand out from the board."""


class HexDiagram(Squares):
    rules = (
        "Take turns to mark an empty cell. Cells that share a side are joined, and a corner cell"
        " touches both of its edges. One player always gets across, so there are no draws."
    )

    def __init__(self, game: Hex) -> None:
        super().__init__(game, "X joins the top edge to the bottom, and O the left to the right.")
        size = game.size
        cells = [
            Place("hexagon", RIM + x + y / 2, RIM + y * PITCH, 1, 1 / PITCH, name)
            for _, x, y, _, _, name, _ in self.places
        ]
        # An edge is its cells again, behind them and shifted outwards, so it follows their outline.
        edges = [
            ("O", cells[::size], -PITCH, 0.5),
            ("O", cells[size - 1 :: size], PITCH, -0.5),
            ("X", cells[:size], 0, -1),
            ("X", cells[-size:], 0, 1),
        ]
        self.places = cells + [
            Place("edge", it.x + RIM * right, it.y + RIM * down, it.width, it.height, mark=mark)
            for mark, edge, right, down in edges
            for it in edge
        ]

    def winning(self, state: State) -> list[int]:
        """A minimal winning chain, found by removing each stone that the win does not need."""
        outcome, chain = self.game.outcome(state), state.clone()
        for cell in range(chain.shape[1]):
            chain[0, cell] = 0
            if self.game.outcome(chain) != outcome:
                chain[0, cell] = state[0, cell]
        return chain[0].nonzero()[:, 0].tolist()
