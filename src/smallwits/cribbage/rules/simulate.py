"""Many tables in step, so that a player decides for all of them at once, on every core."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeAlias, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import Cards, kernel
from smallwits.cribbage.rules.engine import (
    DEALING,
    PEGGING,
    TABLE,
    THROWING,
    Event,
    Table,
    deal,
    keep,
    look,
    peg,
    start_game,
)
from smallwits.cribbage.rules.observations import WIDTH, Choices, Player, Sights, store
from smallwits.cribbage.rules.show import rank_set
from smallwits.seeds import derive_seed
from smallwits.streams import split

Result = TypeVar("Result")
Counts: TypeAlias = NDArray[np.int64]
Tables: TypeAlias = NDArray[np.void]
Sides: TypeAlias = tuple[Player, Player]
"""The agent and its opponent."""

CHUNKS_IN_FLIGHT = 64
TABLES_AT_ONCE = 1000


class Keys(NamedTuple):
    deck: int
    luck: int


class Deals(NamedTuple):
    """Single deals from the start of a game, as the agent saw them."""

    rank_set: Counts
    dealer: Counts
    pegging: Counts
    """Its pegging points less the opponent's, heels left out."""


def keys_for(seed: int) -> Keys:
    return Keys(derive_seed(seed, 0), derive_seed(seed, 1))


def in_chunks(work: Callable[[int, int], Result], count: int, chunk: int) -> Iterator[Result]:
    """`work(start, stop)` over a range, in order. NUMBA_NUM_THREADS limits the threads."""
    starts = range(0, count, chunk)
    pool = ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS)
    try:
        for wave in range(0, len(starts), CHUNKS_IN_FLIGHT):
            batch = starts[wave : wave + CHUNKS_IN_FLIGHT]
            yield from pool.map(lambda start: work(start, min(start + chunk, count)), batch)
    finally:
        pool.shutdown(cancel_futures=True)


def new_games(keys: Keys, pairs: Counts, seats: Counts) -> Tables:
    tables = np.empty(len(pairs), TABLE)
    _start(tables, keys, pairs, seats)
    return tables


def play_deal(tables: Tables, seats: Counts, sides: Sides) -> None:
    """The next deal of each unfinished game, with the agent in `seats`."""
    rows, sights = np.empty_like(seats), np.empty((len(tables), WIDTH), np.int64)
    _deal(tables, 0 * seats, 0)
    for phase in (THROWING, PEGGING):
        waiting = True
        while waiting:
            waiting = False
            for side, player in enumerate(sides):
                if count := _look(tables, seats, side, phase, rows, sights):
                    decide = player.keeps if phase == THROWING else player.cards
                    _act(tables, rows, decide(sights[:count]))
                    waiting = True


def first_deals(sides: Sides, dealer: Counts, keys: Keys, start: int, given: Cards = 0) -> Tables:
    """One deal for each entry of `dealer`, which is 1 where the agent deals, and so has seat 0.

    `given` is 0, or cards that the agent must get.
    """
    tables = new_games(keys, start + np.arange(len(dealer)), 0 * dealer)
    _deal(tables, 1 - dealer, given)
    play_deal(tables, 1 - dealer, sides)
    return tables


def simulate_deals(sides: Sides, dealer: Counts, seed: int, given: Cards = 0) -> Deals:
    deals, keys = Deals(np.empty_like(dealer), dealer, np.empty_like(dealer)), keys_for(seed)

    def fill(start: int, stop: int) -> None:
        tables = first_deals(sides, dealer[start:stop], keys, start, given)
        _summarise(tables, Deals(*(column[start:stop] for column in deals)))

    list(in_chunks(fill, len(dealer), TABLES_AT_ONCE))
    return deals


@kernel
def start_paired_game(table: Table, keys: Keys, pair: int, seat: int) -> None:
    """Both games of a pair deal the same cards to each seat."""
    start_game(table, split(keys.deck, pair), split(keys.luck, 2 * pair + seat))


@kernel
def _start(tables: Tables, keys: Keys, pairs: Counts, seats: Counts) -> None:
    for row in range(len(tables)):
        start_paired_game(tables[row], keys, pairs[row], seats[row])


@kernel
def _deal(tables: Tables, first_seats: Counts, given: Cards) -> None:
    for row in range(len(tables)):
        if tables[row].phase == DEALING:
            deal(tables[row], first_seats[row], given)


@kernel
def _look(
    tables: Tables, seats: Counts, side: int, phase: int, rows: Counts, sights: Sights
) -> int:
    count = 0
    for row in range(len(tables)):
        if tables[row].phase == phase and tables[row].turn == seats[row] ^ side:
            store(sights, count, look(tables[row]))
            rows[count], count = row, count + 1
    return count


@kernel
def _act(tables: Tables, rows: Counts, choices: Choices) -> None:
    for index in range(len(choices)):
        table = tables[rows[index]]
        if table.phase == THROWING:
            keep(table, choices[index])
        else:
            peg(table, choices[index])


@kernel
def _summarise(tables: Tables, out: Deals) -> None:
    for row in range(len(tables)):
        table, seat = tables[row], 1 - out.dealer[row]
        out.rank_set[row], out.pegging[row] = rank_set(table.kept[seat]), 0
        for index in range(table.event_count):
            event = table.events[index]
            if event.kind == Event.CARD.value or event.kind == Event.LAST_CARD.value:
                out.pegging[row] += event.points if event.seat == seat else -event.points
