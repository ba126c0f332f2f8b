"""Which games can be solved: those without chance, that end, and that are not too large."""

from collections.abc import Iterator
from functools import lru_cache
from math import comb, isqrt

import torch
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, title
from smallwits.solvers.index import Index

SMALL = 200_000
"""A game of so many positions gets a state graph, and is solved afresh by each process."""
MAX_POSITIONS = 100_000_000
"""Unfinished ones, with every symmetric image counted."""
MAX_BYTES = 2_000_000_000
"""Of the states that a table holds."""
MAX_LENGTH = 30_000
MOVES_AT_ONCE = 2**17

RETRIES = 6
SAMPLE, SAMPLE_GAMES = 3_000, 20
TRIALS = 20_000
CALLS, ROWS_PER_CALL = 300, 100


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


def random_games(game: Game, games: int) -> Iterator[State]:
    """Move by move, the positions of those that have got so far. They are always the same."""
    generator, state = torch.Generator().manual_seed(0), game.initial(games, "cpu")
    for _ in range(game.max_length + 1):
        yield state
        legal = game.legal_moves(state.clone())
        if not (going := legal.any(1)).any():
            return
        state = game.step(state[going], _random_moves(legal[going], generator))


def looks_too_large(game: Game) -> bool:
    return game.large or (surely_over(game, SMALL) and surely_over(game, MAX_POSITIONS))


@lru_cache(maxsize=16)
def surely_over(game: Game, positions: int) -> bool:
    """A quick test of its size. A game that passes it may still turn out larger.

    Among N positions, two random games meet with a chance of at least 1/N. So where they seldom
    meet, there are many.
    """
    generator, state = torch.Generator().manual_seed(0), game.initial(4 * isqrt(positions), "cpu")
    seen, by_ply, recurs = Index(game.initial(1, "cpu")), list[float](), False
    for _ in range(game.max_length):
        state = torch.cat([_carried_on(game, s, generator) for s in state.split(chunk_size(game))])
        known = len(seen)
        nodes = seen.add(state)
        recurs |= bool((nodes < known).any())  # Then the plies share positions.
        visits = nodes.unique(return_counts=True)[1]
        meetings, pairs = int((visits * (visits - 1)).sum()) / 2, comb(len(state), 2)
        by_ply.append(pairs / (meetings + 3 * meetings**0.5 + 5))  # Chance may have given too few.
        if (max if recurs else sum)(by_ply) > positions:
            return True
        if not pairs:
            break
    return False


def _carried_on(game: Game, state: State, generator: torch.Generator) -> State:
    """After a random move. One that ends the game is taken back, as most positions come late."""
    going = [state[:0]]
    for _ in range(RETRIES):
        if len(state):
            after = game.step(state.clone(), _random_moves(game.legal_moves(state), generator))
            over = game.finished(after)
            going, state = [*going, after[~over]], state[over]
    return torch.cat(going)


def _random_moves(legal: Tensor, generator: torch.Generator) -> Tensor:
    return torch.rand(legal.shape, generator=generator).where(legal, -1).argmax(1)


def checked_sample(game: Game) -> State:
    """The positions of some random games, in which the rules were found sound."""
    plies = list(random_games(game, max(SAMPLE_GAMES, SAMPLE // game.max_length)))
    check_rules(game, torch.cat(plies))
    if not game.finished(plies[-1]).all():
        raise endless(game)
    return torch.cat(plies)


def check_rules(game: Game, states: State) -> None:
    """Refuses what would make exact figures false."""
    check_no_chance(game, states)
    if (game.player(states)[~game.finished(states)].float().abs() != 1).any():
        raise UserError(f"{type(game).__name__}.player must give +1 for X and -1 for O")


def check_no_chance(game: Game, states: State) -> None:
    """A table would hold one roll of the dice, and pass it off as the rules."""
    rows, moves = game.legal_moves(states).nonzero().T
    copies = max(2, TRIALS // max(len(rows), 1))  # A rare slip takes many tries to show.
    some = slice(None, None, len(rows) // ROWS_PER_CALL + 1)
    results = [
        ("initial", game.initial(TRIALS, "cpu")),
        ("step", game.step(states[rows.repeat(copies)], moves.repeat(copies)).reshape(copies, -1)),
        # A die may also be rolled once for a whole batch.
        ("initial", torch.stack([game.initial(1, "cpu") for _ in range(CALLS)])),
        ("step", torch.stack([game.step(states[rows[some]], moves[some]) for _ in range(CALLS)])),
    ]
    for rule, tries in results:
        if not (tries == tries[0]).all():
            raise NoTableError(
                f"{type(game).__name__}.{rule} gives different positions for the same arguments,"
                " as if it drew random numbers; only a game without chance can be solved or"
                " audited, so take the chance out"
            )
