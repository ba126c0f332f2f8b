"""How large a game is at least, from random games and without a walk."""

from functools import lru_cache
from math import comb, isqrt

import torch

from smallwits.core.game import Game, State
from smallwits.solvers import limits
from smallwits.solvers.index import Index
from smallwits.solvers.soundness import random_moves

RETRIES = 6


def looks_too_large(game: Game) -> bool:
    return game.large or (
        surely_over(game, limits.SMALL) and surely_over(game, limits.MAX_POSITIONS)
    )


def looks_small(game: Game) -> bool:
    return not (game.large or surely_over(game, limits.SMALL))


@lru_cache(maxsize=64)
def surely_over(game: Game, positions: int) -> bool:
    """A quick test of its size. A game that passes it may still turn out larger."""
    generator, state = torch.Generator().manual_seed(0), game.initial(4 * isqrt(positions), "cpu")
    seen, by_ply, recurs = Index(game.initial(1, "cpu")), list[float](), False
    for _ in range(game.max_length):
        state = torch.cat(
            [_carried_on(game, s, generator) for s in state.split(limits.chunk_size(game))]
        )
        known = len(seen)
        nodes = seen.add(state)
        recurs |= bool((nodes < known).any())  # Then the plies share positions.
        by_ply.append(at_least(nodes.unique(return_counts=True)[1]))
        if (max if recurs else sum)(by_ply) > positions:
            return True
        if len(state) < 2:
            break
    return False


def at_least(visits: torch.Tensor) -> float:
    """How many positions there are at one ply, from how many random games are in each.

    Among N positions, two games meet with a chance of at least 1/N. So where they seldom meet,
    there are many.
    """
    meetings, pairs = int((visits * (visits - 1)).sum()) / 2, comb(int(visits.sum()), 2)
    return pairs / (meetings + 3 * meetings**0.5 + 5)  # Chance may have given too few.


def _carried_on(game: Game, state: State, generator: torch.Generator) -> State:
    """After a random move. One that ends the game is taken back, as most positions come late."""
    going = [state[:0]]
    for _ in range(RETRIES):
        if len(state):
            after = game.step(state.clone(), random_moves(game.legal_moves(state), generator))
            over = game.finished(after)
            going, state = [*going, after[~over]], state[over]
    return torch.cat(going)
