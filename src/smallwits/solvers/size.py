"""Classes a game as small, large or too large, which decides how it is solved and measured.

`size_of` estimates it in advance, from random games. The estimate is a lower bound, so code that
lists a game's positions also calls `require_size` as it goes.
"""

from enum import IntEnum
from functools import lru_cache
from math import comb, isqrt

import torch

from smallwits.core.game import Game, State, title
from smallwits.solvers import limits
from smallwits.solvers.cache_keys import shared_instance
from smallwits.solvers.index import Index
from smallwits.solvers.soundness import random_moves

RETRIES = 6
"""How often the estimate tries for a random move that does not end the game."""


class Size(IntEnum):
    SMALL = 0
    """The game gets a state graph, and each process solves it in memory."""
    LARGE = 1
    """The game gets a table with symmetric positions merged, which may be kept on disk."""
    TOO_LARGE = 2
    """The game gets no table. Agents are measured by matches and by `prove`."""

    @staticmethod
    def of_count(positions: int, state_bytes: int = 0) -> "Size":
        """The size of a game with so many positions, whose states take so much memory."""
        if positions > limits.MAX_POSITIONS or state_bytes > limits.MAX_BYTES:
            return Size.TOO_LARGE
        return Size.LARGE if positions > limits.SMALL else Size.SMALL


def size_of(game: Game) -> Size:
    """A quick lower bound: listing the positions may show that the game is larger."""
    if not game.traits.is_board:
        raise limits.needs_a_board(game)
    if game.large:
        return Size.TOO_LARGE
    game = shared_instance(game)
    if not surely_over(game, limits.SMALL):
        return Size.SMALL
    return Size.TOO_LARGE if surely_over(game, limits.MAX_POSITIONS) else Size.LARGE


def require_size(game: Game, at_most: Size, positions: int = 0, state_bytes: int = 0) -> None:
    """Raises GameTooLargeError if the estimate, or the positions found so far, exceed a size."""
    if max(size_of(game), Size.of_count(positions, state_bytes)) > at_most:
        raise too_large(game, at_most)


def too_large(game: Game, at_most: Size = Size.LARGE) -> limits.GameTooLargeError:
    """The error for a game that is larger than `at_most`."""
    if at_most is Size.SMALL:
        return limits.GameTooLargeError(
            f"{title(game)} has over {limits.SMALL:,} positions,"
            " too many to list them all; choose a smaller game"
        )
    return limits.GameTooLargeError(
        f"{title(game)} is too large to solve or audit whole (the limit is"
        f" {limits.MAX_POSITIONS:,} positions, in {limits.MAX_BYTES / 1e9:g} GB);"
        " use prove, which walks only an agent's own games"
    )


@lru_cache(maxsize=64)
def surely_over(game: Game, positions: int) -> bool:
    """Whether random games show that there are more positions than this. False proves nothing."""
    generator, state = torch.Generator().manual_seed(0), game.initial(4 * isqrt(positions), "cpu")
    seen, by_ply, plies_overlap = Index(game.initial(1, "cpu")), list[float](), False
    for _ in range(game.max_length):
        batches = state.split(limits.chunk_size(game))
        state = torch.cat([_after_random_move(game, batch, generator) for batch in batches])
        known = len(seen)
        nodes = seen.add(state)
        # If a position can occur at several plies, adding up the plies would count it twice.
        plies_overlap |= bool((nodes < known).any())
        by_ply.append(at_least(nodes.unique(return_counts=True)[1]))
        if (max(by_ply) if plies_overlap else sum(by_ply)) > positions:
            return True
        if len(state) < 2:
            break
    return False


def at_least(visits: torch.Tensor) -> float:
    """A lower bound on the number of positions at one ply, by the birthday paradox.

    `visits` counts the random games that are in each position. Among N positions, two games
    collide with a probability of at least 1/N, so few collisions imply many positions.
    """
    collisions, pairs = int((visits * (visits - 1)).sum()) / 2, comb(int(visits.sum()), 2)
    margin = 3 * collisions**0.5 + 5  # There may have been few collisions by luck.
    return pairs / (collisions + margin)


def _after_random_move(game: Game, state: State, generator: torch.Generator) -> State:
    """Makes a random move in each game, avoiding endings, since most positions come late."""
    unfinished = [state[:0]]
    for _ in range(RETRIES):
        if len(state):
            after = game.step(state.clone(), random_moves(game.legal_moves(state), generator))
            over = game.finished(after)
            unfinished.append(after[~over])
            state = state[over]
    return torch.cat(unfinished)
