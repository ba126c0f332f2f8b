"""The `Diagram` interface: it describes a board to the browser, so no game needs JavaScript."""

from collections.abc import Sequence
from typing import NamedTuple

from smallwits.core.game import Game, State

TAKEN = "?"
"""Marks a place whose owner the state does not record, such as a box in dots and boxes.

The browser gives such a place the colour of the player whose move took it.
"""


class Place(NamedTuple):
    """A rectangle on the board, such as a square or an edge, measured from the top left."""

    shape: str
    """The CSS class in board.css that draws it."""
    x: float
    y: float
    width: float = 1
    height: float = 1
    name: str = ""
    mark: str = ""
    """The fixed mark of a decoration, or a label's text. Empty for a place that play changes."""


class Diagram:
    """A board's layout in the browser. By default, the position as text and a button per move."""

    places: Sequence[Place] = ()
    aim = ""
    """How to win, in a sentence."""
    rules = ""
    """The rest of the rules, for someone who has never played."""
    extra_turn = "Move again."
    counted: tuple[str, str] | None = None
    """In a game with a score: the shape whose marks are counted, and the score's heading."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def frames(self, states: State) -> list[str]:
        """One string per position: X, O, `.` or TAKEN for each place that can change.

        A diagram with no places gives the position's text instead.
        """
        game = self.game
        texts = [game.render, game.render_moves] if game.has_move_key else [game.render]
        return ["\n\n".join(text(state) for text in texts) for state in states[:, None]]

    def presses(self, move: int, player: int) -> list[int]:
        """The indices of the places that a person clicks, in order, to make a move."""
        return []

    def winning(self, state: State) -> list[int]:
        """The indices of the places to highlight in a finished game, such as the winning line."""
        return []

    def reason(self, state: State) -> str:
        """Why a finished game was won, if the board does not make that plain."""
        return ""
