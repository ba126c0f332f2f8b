"""Rules for which four cards to keep. Each built-in rule is a `KeepRule` with its own tables."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.policies.ties import NOTHING_YET, better
from smallwits.cribbage.rules.cards import (
    DECK,
    NO_CARD,
    Cards,
    lowest,
    nth,
    of_suit,
    rank_of,
    rest,
    size,
)
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import GOAL
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.show import (
    BY_CUT_RANK,
    NO_CUT,
    RANK_SETS,
    rank_set,
    show_points,
    suit_points,
)

IGNORE_HAND, WITHOUT_CUT, OVER_CUTS = range(3)
OVER_WHOLE_DECK = 4 * BY_CUT_RANK[:, :NO_CUT].sum(1, dtype=np.int16)
THROWS = tuple(combinations(range(6), 2))
"""The 15 ways to throw two of six cards, as pairs of indices into the sorted hand."""


class KeepRule(NamedTuple):
    """Values a choice of four cards to keep: hand + pegging + crib (- crib if not dealing)."""

    hand: int
    """How to score the four cards: IGNORE_HAND, WITHOUT_CUT, or OVER_CUTS (mean of all cuts)."""
    crib: NDArray[np.float64]
    """[is dealer, low rank, high rank]: the crib's value, given the two cards thrown."""
    pegging: NDArray[np.float64] = np.zeros((2, len(RANK_SETS)))
    """[is dealer, ranks of the four cards kept]: our mean pegging points less the opponent's."""
    endgame_factor: float = 1.0
    endgame_from: int = GOAL
    """Once our score reaches this, the pegging value is multiplied by `endgame_factor`."""


def thrown_points() -> NDArray[np.float64]:
    """The greedy agent's crib values: 2 points for throwing a pair or a fifteen, else 0."""
    table = np.zeros((2, 13, 13))
    table[:, range(13), range(13)] = 2
    for low, high in combinations(range(13), 2):
        table[:, low, high] = 2 * (min(low + 1, 10) + min(high + 1, 10) == 15)
    return table


@kernel
def kept_by(hand: Cards, throw: int) -> Cards:
    low, high = THROWS[throw]
    return hand & ~(1 << nth(hand, low) | 1 << nth(hand, high))


@kernel
def mean_over_cuts(kept: Cards, dealt: Cards) -> float:
    """The hand's mean points over the 46 cards that may be cut."""
    ranks = rank_set(kept)
    total = int(OVER_WHOLE_DECK[ranks])
    for suit in range(4):
        flush, nobs = suit_points(kept, suit, False)
        if flush or nobs:
            total += (flush + nobs) * (13 - size(of_suit(dealt, suit)))
    while dealt:
        total, dealt = total - BY_CUT_RANK[ranks, rank_of(lowest(dealt))], rest(dealt)
    return total / (DECK - 6)


@kernel
def choose_keep(rule: KeepRule, obs: Observation) -> Cards:
    """The four cards to keep that the rule values most. Ties are broken at random."""
    dealer = int(obs.dealer)
    factor = rule.endgame_factor if obs.score >= rule.endgame_from else 1.0
    best = NOTHING_YET
    for throw in range(len(THROWS)):
        kept = kept_by(obs.hand, throw)
        first, second = nth(obs.hand ^ kept, 0), nth(obs.hand ^ kept, 1)
        value = (2 * dealer - 1) * rule.crib[dealer, rank_of(first), rank_of(second)]
        value += factor * rule.pegging[dealer, rank_set(kept)]
        if rule.hand == WITHOUT_CUT:
            value += show_points(kept, NO_CARD, False)
        elif rule.hand == OVER_CUTS:
            value += mean_over_cuts(kept, obs.hand)
        best = better(best, kept, value, obs.luck)
    return best.option
