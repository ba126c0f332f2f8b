"""Hands without suits. A hand is cribbage's bit mask, with the lowest suits of each rank."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.holdings import SETS
from smallwits.cribbage.rules.cards import RANKS, Cards, card_of_rank, of_rank
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.show import rank_sets

MOST_CARDS, NUM_RANKS = 4, len(RANKS)


def hand_of(ranks: tuple[int, ...] | list[int]) -> Cards:
    return sum((1 << ranks.count(rank)) - 1 << 4 * rank for rank in set(ranks))


_BY_RANKS = [ranks for size in range(MOST_CARDS + 1) for ranks in rank_sets(size)]
HANDS = np.array([*map(hand_of, _BY_RANKS)])
"""Every hand, the smaller first. A hand's number is its place here."""
COUNTS = np.array([[ranks.count(rank) for rank in range(NUM_RANKS)] for ranks in _BY_RANKS])
ENDS = SETS.cumsum()
"""By size: how many hands have at most that many cards."""
_ORDER = HANDS.argsort()


def numbers_of(hands: NDArray[np.int64]) -> NDArray[np.int64]:
    return _ORDER[HANDS.searchsorted(hands, sorter=_ORDER)]


WITH_RANK = numbers_of(
    np.array([[hand_of((*it, rank)) for rank in range(NUM_RANKS)] for it in _BY_RANKS[: ENDS[-2]]])
)
"""[hands, ranks]: the number of the hand that has one more card."""


@kernel
def with_rank(hand: Cards, rank: int) -> Cards:
    """The hand with one more card of a rank, of which it has under four."""
    return hand | of_rank(hand, rank) + (1 << card_of_rank(rank))
