"""Plays batches of games in lockstep, so that a player decides for a whole batch in one call."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeAlias, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import Cards
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import (
    DEALING,
    PEGGING,
    THROWING,
    State,
    deal,
    keep,
    observe,
    peg,
    start_game,
)
from smallwits.cribbage.rules.events import PEGGING_EVENTS, EventKind
from smallwits.cribbage.rules.observations import (
    OBSERVATION,
    BatchPlayer,
    Choices,
    Observations,
    store,
)
from smallwits.cribbage.rules.show import rank_set
from smallwits.runtime.seeds import derive_seed
from smallwits.runtime.streams import split

Result = TypeVar("Result")
Counts: TypeAlias = NDArray[np.int64]
States: TypeAlias = NDArray[np.void]
"""A batch of games: a one-dimensional array with the dtype of `State`."""
Sides: TypeAlias = tuple[BatchPlayer, BatchPlayer]
"""The two players: the agent, and then its opponent."""

CHUNKS_IN_FLIGHT = 64
GAMES_AT_ONCE = 1000


class Keys(NamedTuple):
    """The seeds of two independent random streams: for dealing, and for breaking ties."""

    deck: int
    luck: int


class Deals(NamedTuple):
    """The agent's results in simulated deals, each from 0-0. Each array has an entry per deal."""

    rank_set: Counts
    dealer: Counts
    pegging: Counts
    """The agent's pegging points less the opponent's, without the 2 for cutting a jack."""


def keys_for(seed: int) -> Keys:
    return Keys(derive_seed(seed, 0), derive_seed(seed, 1))


def in_chunks(work: Callable[[int, int], Result], count: int, chunk: int) -> Iterator[Result]:
    """Calls `work(start, stop)` on each chunk of `range(count)` in a thread pool, and yields the
    results in order. NUMBA_NUM_THREADS limits the threads.
    """
    starts = range(0, count, chunk)
    pool = ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS)
    try:
        for wave in range(0, len(starts), CHUNKS_IN_FLIGHT):
            batch = starts[wave : wave + CHUNKS_IN_FLIGHT]
            yield from pool.map(lambda start: work(start, min(start + chunk, count)), batch)
    finally:
        pool.shutdown(cancel_futures=True)


def new_games(keys: Keys, pairs: Counts, seats: Counts) -> States:
    states = np.empty(len(pairs), State.dtype)
    _start(states, keys, pairs, seats)
    return states


def match_games(keys: Keys, games: Counts, is_paired: bool) -> tuple[States, Counts]:
    """The games of a match with these numbers, and the agent's seat, which alternates.

    If `is_paired`, games 2n and 2n + 1 have the same cards, which cancels much of the luck. That is
    only for players with no memory: any other would know the hidden cards in the second game.
    """
    return new_games(keys, games // 2 if is_paired else games, games % 2), games % 2


def play_deal(states: States, seats: Counts, sides: Sides) -> None:
    """Plays the next deal of each unfinished game. `seats` gives the agent's seat in each."""
    rows, observations = np.empty_like(seats), np.empty(len(states), OBSERVATION)
    _deal(states, 0 * seats, 0)
    for phase in (THROWING, PEGGING):
        waiting = True
        while waiting:
            waiting = False
            for side, player in enumerate(sides):
                if count := _observe(states, seats, side, phase, rows, observations):
                    decide = player.keeps if phase == THROWING else player.cards
                    _act(states, rows, decide(observations[:count]))
                    waiting = True


def first_deals(sides: Sides, dealer: Counts, keys: Keys, start: int, given: Cards = 0) -> States:
    """Plays the first deal of one game for each entry of `dealer`.

    Where `dealer` is 1 the agent deals, and so has seat 0. The agent is dealt the cards in `given`,
    which may be empty (0).
    """
    states = new_games(keys, start + np.arange(len(dealer)), 0 * dealer)
    _deal(states, 1 - dealer, given)
    play_deal(states, 1 - dealer, sides)
    return states


def simulate_deals(sides: Sides, dealer: Counts, seed: int, given: Cards = 0) -> Deals:
    deals, keys = Deals(np.empty_like(dealer), dealer, np.empty_like(dealer)), keys_for(seed)

    def fill(start: int, stop: int) -> None:
        states = first_deals(sides, dealer[start:stop], keys, start, given)
        rows, seats = np.arange(len(states)), 1 - dealer[start:stop]
        pegged = points_scored(states, PEGGING_EVENTS)
        deals.pegging[start:stop] = pegged[rows, seats] - pegged[rows, 1 - seats]
        _rank_sets(states["kept"][rows, seats], deals.rank_set[start:stop])

    list(in_chunks(fill, len(dealer), GAMES_AT_ONCE))
    return deals


def points_scored(states: States, kinds: list[EventKind]) -> Counts:
    """[games, seat]: the points that these kinds of event scored in the current deal."""
    points = np.zeros((len(states), 2, len(EventKind)), np.int64)
    _add_all_points(states, points)
    return points[..., kinds].sum(2)


@kernel
def add_points(state: State, seat: int, by_kind: Counts) -> None:
    """Adds the seat's points in the current deal to `by_kind`, which is indexed by EventKind."""
    for index in range(state.event_count):
        event = state.events[index]
        if event.seat == seat:
            by_kind[event.kind] += event.points


@kernel
def start_paired_game(state: State, keys: Keys, pair: int, seat: int) -> None:
    """Starts one of two games that are dealt the same cards, with the agent in `seat`."""
    start_game(state, split(keys.deck, pair), split(keys.luck, 2 * pair + seat))


@kernel
def _start(states: States, keys: Keys, pairs: Counts, seats: Counts) -> None:
    for row in range(len(states)):
        start_paired_game(states[row], keys, pairs[row], seats[row])


@kernel
def _deal(states: States, first_seats: Counts, given: Cards) -> None:
    for row in range(len(states)):
        if states[row].phase == DEALING:
            deal(states[row], first_seats[row], given)


@kernel
def _observe(
    states: States, seats: Counts, side: int, phase: int, rows: Counts, observations: Observations
) -> int:
    count = 0
    for row in range(len(states)):
        if states[row].phase == phase and states[row].turn == seats[row] ^ side:
            store(observations, count, observe(states[row]))
            rows[count], count = row, count + 1
    return count


@kernel
def _act(states: States, rows: Counts, choices: Choices) -> None:
    for index in range(len(choices)):
        state = states[rows[index]]
        if state.phase == THROWING:
            keep(state, choices[index])
        else:
            peg(state, choices[index])


@kernel
def _add_all_points(states: States, points: Counts) -> None:
    for row in range(len(states)):
        for seat in range(2):
            add_points(states[row], seat, points[row, seat])


@kernel
def _rank_sets(hands: Counts, out: Counts) -> None:
    for row in range(len(hands)):
        out[row] = rank_set(hands[row])
