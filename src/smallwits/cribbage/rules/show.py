"""Scores the show, which is the counting of the hands and the crib after the pegging."""

from itertools import combinations_with_replacement, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import (
    JACK,
    NO_CARD,
    Cards,
    four,
    of_suit,
    rank_of,
    suit_of,
)
from smallwits.cribbage.rules.compiled import kernel


def rank_sets(held: int) -> list[tuple[int, ...]]:
    """Every rank set of `held` cards: a hand with suits ignored, as a tuple of ascending ranks."""
    return list(combinations_with_replacement(range(13), held))


RANK_SETS = np.array(rank_sets(4))
"""[1820, 4]: every hand of four cards with suits ignored, as ascending ranks."""
RANK_COUNTS = (RANK_SETS[:, :, None] == np.arange(13)).sum(1)
SET_OF_RANKS = np.zeros((13,) * 4, np.int16)
SET_OF_RANKS[tuple(RANK_SETS.T)] = np.arange(len(RANK_SETS))
NO_CUT = 13
FIFTEENS, PAIRS, RUNS = range(3)


def _rank_points() -> NDArray[np.int8]:
    """[rank set, cut's rank or NO_CUT, 3]: the points for fifteens, pairs and runs."""
    cuts = np.arange(NO_CUT + 1)
    counts = RANK_COUNTS[:, None] + (cuts[:, None] == np.arange(13))
    held, cut = np.minimum(RANK_SETS + 1, 10), np.minimum(cuts + 1, 10)
    sums = (held @ np.array(list(product((0, 1), repeat=4))).T)[:, None]
    with_cut = (sums + cut[:, None] == 15).sum(2) * (cuts != NO_CUT)
    fifteens = 2 * ((sums == 15).sum(2) + with_cut)
    pairs = (counts * (counts - 1)).sum(2)
    runs = np.zeros_like(pairs)
    # Five cards cannot hold two separate runs, so a longer run simply replaces a shorter.
    for length in (3, 4, 5):
        ways = np.lib.stride_tricks.sliding_window_view(counts, length, axis=2).prod(3).sum(2)
        runs = np.where(ways > 0, length * ways, runs)
    return np.stack([fifteens, pairs, runs], axis=2).astype(np.int8)


RANK_POINTS = _rank_points()
BY_CUT_RANK = RANK_POINTS.sum(2, dtype=np.int8)


class Show(NamedTuple):
    fifteens: int
    pairs: int
    runs: int
    flush: int
    nobs: int


@kernel
def rank_set(cards: Cards) -> int:
    a, b, c, d = four(cards)
    return SET_OF_RANKS[rank_of(a), rank_of(b), rank_of(c), rank_of(d)]


@kernel
def suit_points(cards: Cards, suit: int, crib: bool) -> tuple[int, int]:
    """The points for a flush, and for nobs (holding the jack of the cut's suit).

    `suit` is the cut's suit, or NO_CARD if there is no cut.
    """
    flush = 0
    for held in range(4):
        if cards == of_suit(cards, held):
            flush = 5 if held == suit else 0 if crib else 4
    return flush, 0 if suit == NO_CARD else cards >> (4 * JACK + suit) & 1


@kernel
def show_items(cards: Cards, cut: int, crib: bool) -> Show:
    """The points for four cards and the cut, by kind. With NO_CARD, the four are scored alone."""
    points = RANK_POINTS[rank_set(cards), NO_CUT if cut == NO_CARD else rank_of(cut)]
    flush, nobs = suit_points(cards, NO_CARD if cut == NO_CARD else suit_of(cut), crib)
    return Show(points[FIFTEENS], points[PAIRS], points[RUNS], flush, nobs)


@kernel
def show_points(cards: Cards, cut: int, crib: bool) -> int:
    items = show_items(cards, cut, crib)
    return items.fifteens + items.pairs + items.runs + items.flush + items.nobs
