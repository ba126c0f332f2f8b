"""Many games or deals between built-in strategies, compiled and on every core."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.cards import Cards, kernel
from smallwits.cribbage.engine import (
    OVER,
    PEGGING,
    THROWING,
    Event,
    Table,
    deal,
    keep,
    look,
    match_points,
    new_table,
    peg,
    start_game,
)
from smallwits.cribbage.keep_rules import KeepRule, choose_keep
from smallwits.cribbage.peg_rules import choose_card
from smallwits.cribbage.show import rank_set
from smallwits.seeds import derive_seed
from smallwits.streams import split

Result = TypeVar("Result")
Counts = NDArray[np.int64]

FULL_DEALS = 4
"""Points per deal are taken from a game's first deals, which its end almost never cuts short."""
CHUNKS_IN_FLIGHT = 64


class Strategy(NamedTuple):
    keep: KeepRule
    peg: int


class Keys(NamedTuple):
    deck: int
    luck: int


class Totals(NamedTuple):
    """Whole-number sums, so that the order of the work cannot change them. Side 0 is the agent."""

    pairs: Counts
    """[7, 7]: by the agent's match points + 3 as first dealer, and in the other seat."""
    points: Counts
    """[side, is dealer, Event]"""
    counted_deals: Counts
    """[agent is dealer]"""
    deals: Counts
    """[1]"""

    @classmethod
    def zero(cls) -> "Totals":
        return cls(*(np.zeros(shape, np.int64) for shape in ((7, 7), (2, 2, len(Event)), 2, 1)))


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


@kernel
def start_paired_game(table: Table, keys: Keys, pair: int, seat: int) -> None:
    """Both games of a pair deal the same cards to each seat."""
    start_game(table, split(keys.deck, pair), split(keys.luck, 2 * pair + seat))


@kernel
def count_deal(table: Table, seat: int, totals: Totals) -> None:
    """Adds a deal that has just ended, with the agent in `seat`."""
    totals.deals[0] += 1
    if table.deals <= FULL_DEALS:
        totals.counted_deals[int(seat == table.dealer)] += 1
        for index in range(table.event_count):
            event = table.events[index]
            side, dealer = int(event.seat != seat), int(event.seat == table.dealer)
            totals.points[side, dealer, event.kind] += event.points


@kernel
def play_deal(table: Table, seat: int, agent: Strategy, opponent: Strategy) -> None:
    while table.phase == THROWING:
        keep(table, choose_keep(agent.keep if table.turn == seat else opponent.keep, look(table)))
    while table.phase == PEGGING:
        peg(table, choose_card(agent.peg if table.turn == seat else opponent.peg, look(table)))


@kernel
def play_pairs(
    table: Table,
    sides: tuple[Strategy, Strategy],
    keys: Keys,
    span: tuple[int, int],
    totals: Totals,
) -> None:
    for pair in range(span[0], span[1]):
        first = 0
        for seat in range(2):
            start_paired_game(table, keys, pair, seat)
            while table.phase != OVER:
                deal(table, 0, 0)
                play_deal(table, seat, sides[0], sides[1])
                count_deal(table, seat, totals)
            if seat == 0:
                first = match_points(table)
        totals.pairs[3 + first, 3 - match_points(table)] += 1


class Deals(NamedTuple):
    """Single deals from the start of a game, as the agent saw them."""

    rank_set: Counts
    dealer: Counts
    pegging: Counts
    """Its pegging points less the opponent's, heels left out."""


@kernel
def play_deals(
    table: Table,
    sides: tuple[Strategy, Strategy],
    keys: Keys,
    first: int,
    out: Deals,
    given: tuple[Cards, Cards],
) -> None:
    """Fills `out`, whose `dealer` says who deals. `given` is the hand and its keep, or zeros."""
    for row in range(len(out.dealer)):
        seat = 1 - out.dealer[row]
        start_paired_game(table, keys, first + row, 0)
        deal(table, seat, given[0])
        while given[1] and table.phase == THROWING:
            keep(table, given[1] if table.turn == seat else choose_keep(sides[1].keep, look(table)))
        play_deal(table, seat, sides[0], sides[1])
        out.rank_set[row], out.pegging[row] = rank_set(table.kept[seat]), 0
        for index in range(table.event_count):
            event = table.events[index]
            if event.kind == Event.CARD.value or event.kind == Event.LAST_CARD.value:
                out.pegging[row] += event.points if event.seat == seat else -event.points


def keys_for(seed: int) -> Keys:
    return Keys(derive_seed(seed, 0), derive_seed(seed, 1))


def simulate_deals(
    sides: tuple[Strategy, Strategy], dealer: Counts, seed: int, given: tuple[Cards, Cards] = (0, 0)
) -> Deals:
    """One deal for each entry of `dealer`, which is 1 where the first side deals."""
    deals, keys = Deals(np.empty_like(dealer), dealer, np.empty_like(dealer)), keys_for(seed)

    def fill(start: int, stop: int) -> None:
        play_deals(new_table(), sides, keys, start, Deals(*(a[start:stop] for a in deals)), given)

    list(in_chunks(fill, len(dealer), 10_000))
    return deals
