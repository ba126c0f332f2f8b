"""The Diagram seam: how a page draws a board, so that no game needs JavaScript of its own."""

from collections.abc import Sequence
from typing import NamedTuple

from smallwits.core.game import Game, State

TAKEN = "?"
"""The mark of a place that belongs to whoever moved when it first had this mark."""


class Place(NamedTuple):
    """A part of the board, in any unit, from the top left."""

    shape: str
    """A class in the page's style sheet."""
    x: float
    y: float
    width: float = 1
    height: float = 1
    name: str = ""
    mark: str = ""
    """For a place that never changes."""


class Diagram:
    """With no places, a page shows the game's own text and a button for each legal move."""

    places: Sequence[Place] = ()
    aim = ""
    """How to win, in a sentence."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def frames(self, states: State) -> list[str]:
        """By position: its text, or X, O, `.` or TAKEN for each place that can change."""
        game = self.game
        texts = [game.render, *([game.render_moves] if game.has_move_key else [])]
        return ["\n\n".join(text(state) for text in texts) for state in states[:, None]]

    def presses(self, move: int, player: int) -> list[int]:
        """The places that make a move, in order."""
        return []

    def winning(self, state: State) -> list[int]:
        """The places that decided one finished game."""
        return []
