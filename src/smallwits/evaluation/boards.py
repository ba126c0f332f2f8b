"""Shows positions and whole games as text."""

from dataclasses import dataclass
from itertools import zip_longest
from textwrap import fill, indent

from smallwits.core.game import FORFEIT, Game, State, seat_name
from smallwits.evaluation import drawing
from smallwits.solvers.game_tree import Line, positions_along

WIDTH = 80
"""The most columns of text that a verdict uses."""
MAX_HEIGHT = 20
"""The most lines that the boards of one game may take."""
INDENT, GAP = "  ", "   "


@dataclass(frozen=True, repr=False)
class PlayedGame:
    """A whole game. It prints as boards, and a notebook draws it."""

    game: Game
    line: Line
    sign: int
    """The agent's seat: +1 for X, -1 for O."""
    certain: bool
    """Whether the agent always makes these moves. If not, it may reply otherwise in play."""

    @property
    def moves(self) -> list[int]:
        return [self.game.first_label + move for move in self.line if move != FORFEIT]

    @property
    def is_forfeited(self) -> bool:
        return self.line[-1] == FORFEIT

    @property
    def seat(self) -> str:
        return seat_name(self.sign)

    def __repr__(self) -> str:
        return show_game(self.game, self.line)

    def _repr_svg_(self) -> str:
        boards = _boards(self.game, self.line)
        return drawing.whole_game(f"The agent is {self.seat}.", self._opening(), boards)

    def pictures(self) -> list[drawing.Picture]:
        """The board after each move."""
        pictures, before = [], self._opening()
        for heading, *lines in _boards(self.game, self.line):
            pictures.append(drawing.Picture(heading, drawing.board(lines, before)))
            before = lines
        return pictures

    def _opening(self) -> list[str]:
        return self.game.render(self.game.initial(1, "cpu")).splitlines()


def show_game(game: Game, line: Line, with_moves: bool = False) -> str:
    """The board after each move. A long game gets a list of its moves and only its last boards."""
    boards = _boards(game, line)
    width, height = max(len(text) for board in boards for text in board), max(map(len, boards))
    across = max(1, (WIDTH - len(INDENT) + len(GAP)) // (width + len(GAP)))
    shown = boards[-across * max(1, MAX_HEIGHT // (height + 1)) :]
    parts = [_beside(shown[at : at + across], width) for at in range(0, len(shown), across)]
    if len(shown) < len(boards):
        parts.insert(0, f"{INDENT}The last {len(shown)} of its {len(boards)} boards:")
    if with_moves or len(shown) < len(boards):
        moves = " ".join(_label(game, move) for move in line)
        parts.insert(0, indent(fill(f"Moves: {moves}", WIDTH - len(INDENT)), INDENT))
    return "\n\n".join(parts)


def show_position(game: Game, state: State) -> str:
    """The board, with the numbers of its moves beside it, or below it if there is no room."""
    board, key = game.render(state).splitlines(), game.render_moves(state).splitlines()
    if key == board[-1:]:  # The board already ends with its moves' numbers.
        return "\n".join(board)
    width, lines = max(map(len, board)) + 6, zip_longest(board, key, fillvalue="")
    if width + max(map(len, key), default=0) > WIDTH:
        return "\n".join([*board, "", *key])
    return "\n".join(f"{left:<{width}}{right}".rstrip() for left, right in lines)


def _boards(game: Game, line: Line) -> list[list[str]]:
    """For each move: a heading, and the lines of the board after it."""
    states, boards = positions_along(game, line), []
    for move, before, after in zip(line, states, states[1:], strict=False):
        heading = f"{seat_name(game.player(before[None]).item())}: {_label(game, move)}"
        boards.append([heading, *game.render(after[None]).splitlines()])
    return boards


def _label(game: Game, move: int) -> str:
    return "fault" if move == FORFEIT else str(game.first_label + move)


def _beside(boards: list[list[str]], width: int) -> str:
    rows = zip_longest(*boards, fillvalue="")
    return "\n".join(
        (INDENT + GAP.join(text.ljust(width) for text in row)).rstrip() for row in rows
    )
