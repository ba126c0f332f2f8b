"""The numeric limits on solving a game, and their errors. `size.py` applies them to a game."""

from smallwits.core.errors import UserError
from smallwits.core.game import Game, title
from smallwits.core.traits import BOARD

SMALL = 200_000
"""The most positions of a small game. A state graph counts the finished ones; a table does not."""
MAX_POSITIONS = 100_000_000
"""The most unfinished positions in a table. Symmetric positions each count."""
MAX_HISTORIES = 12_000_000
"""The most states of an extensive game with exact figures; with hidden information, histories."""
MAX_BYTES = 2_000_000_000
"""The most memory that the states of a table may take."""
MAX_LENGTH = 30_000
"""The longest game that can be solved. A score is 16 bits, and counts the moves to the end."""
MOVES_AT_ONCE = 2**17
"""The size of one batch of work, as positions times moves."""


class NoTableError(UserError):
    """The game's positions cannot be listed: it is too large, too long, or involves chance."""


class GameTooLargeError(NoTableError):
    """The game has too many positions to list."""


def needs_a_board(game: Game) -> NoTableError:
    return NoTableError(
        f"that works only in a board game, and {title(game)} has {game.traits.beyond(BOARD)};"
        " docs/chance.md says what works in it"
    )


def endless(game: Game) -> UserError:
    """The error for a game that lasts longer than its `max_length`, or for ever."""
    return UserError(
        f"a game can outlast max_length = {game.max_length};"
        " raise it, and make sure that no position repeats"
    )


def chunk_size(game: Game) -> int:
    """How many positions to work on at once."""
    return max(1, MOVES_AT_ONCE // game.num_moves)
