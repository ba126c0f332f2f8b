"""How large a game can be solved, and the refusals past that."""

from smallwits.core.errors import UserError
from smallwits.core.game import Game, title

SMALL = 200_000
"""A game of so many positions gets a state graph, and is solved afresh by each process."""
MAX_POSITIONS = 100_000_000
"""Unfinished ones, with every symmetric image counted."""
MAX_BYTES = 2_000_000_000
"""Of the states that a table holds."""
MAX_LENGTH = 30_000
MOVES_AT_ONCE = 2**17


class NoTableError(UserError):
    """The game cannot be walked into a table."""


class GameTooLargeError(NoTableError):
    """The game's positions do not fit in one."""


def too_large(game: Game) -> GameTooLargeError:
    return GameTooLargeError(
        f"{title(game)} is too large to solve or audit whole (the limit is {MAX_POSITIONS:,}"
        f" positions, in {MAX_BYTES / 1e9:g} GB); use prove, which walks only an agent's own games"
    )


def endless(game: Game) -> UserError:
    return UserError(
        f"a game can outlast max_length = {game.max_length};"
        " raise it, and make sure that no position repeats"
    )


def chunk_size(game: Game) -> int:
    """How many positions to work on at once."""
    return max(1, MOVES_AT_ONCE // game.num_moves)
