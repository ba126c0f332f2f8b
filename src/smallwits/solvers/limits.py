"""Which games can be solved: those without chance, that end, and that are not too large."""

from collections.abc import Iterator
from functools import lru_cache

import torch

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

SURVEY_GAMES = 30_000
SAMPLE = 3_000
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
        moves = torch.rand(legal.shape, generator=generator).where(legal, -1).argmax(1)
        state = game.step(state[going], moves[going])


@lru_cache(maxsize=16)
def looks_too_large(game: Game) -> bool:
    """A quick test, which errs only by passing a game that a walk then finds too large.

    Among N positions, two random games meet with a chance of at least 1/N. So where they seldom
    meet, there are many.
    """
    if game.large:
        return True
    seen, least, most_at_once, recurs = Index(game.initial(1, "cpu")), 0.0, 0.0, False
    for ply, state in enumerate(random_games(game, SURVEY_GAMES)):
        known, state = len(seen), state[~game.finished(state)]
        nodes = seen.add(state)
        recurs |= ply > 0 and bool((nodes < known).any())
        visits = nodes.unique(return_counts=True)[1]
        meetings = int((visits * (visits - 1)).sum()) / 2
        pairs = len(state) * (len(state) - 1) / 2
        at_this_ply = pairs / (meetings + 3 * meetings**0.5 + 5)  # Chance may have given too few.
        least, most_at_once = least + at_this_ply, max(most_at_once, at_this_ply)
        if (most_at_once if recurs else least) > MAX_POSITIONS:
            return True
    return False


def checked_sample(game: Game) -> State:
    """The positions of some random games, in which the rules were found sound."""
    plies = list(random_games(game, max(1, SAMPLE // game.max_length)))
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
