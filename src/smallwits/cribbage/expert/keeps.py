"""What each keep is worth at this score.

The pegging, the hands and the crib each have a distribution, and are counted in the rules' order.
They are taken to be independent, though they share the cut.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.book import POINTS, SCORES, Book
from smallwits.cribbage.expert.holdings import MEMBERS, SETS, WITH, Weights, count_ways
from smallwits.cribbage.policies.keep_rules import BY_CUT_RANK, THROWS, kept_by
from smallwits.cribbage.rules.cards import (
    DECK,
    JACK,
    Cards,
    kernel,
    nth,
    of_rank,
    of_suit,
    rank_of,
    size,
    suit_of,
)
from smallwits.cribbage.rules.engine import GOAL, Seen
from smallwits.cribbage.rules.show import rank_set, suit_points

RARE = 1e-5
"""Outcomes less likely than this are left out."""

PAD = np.dtype(
    [
        ("their_throws", "f8", SETS[2]),
        ("cuts", "i8", 13),
        *((name, "f8", POINTS) for name in ("hand", "crib")),
        *((name, "f8", GOAL + POINTS) for name in ("ours", "theirs")),
    ]
)
Pad: TypeAlias = Any
"""One PAD record: scratch for the chance of each number of points, and of each score."""


def new_pad() -> Pad:
    return np.zeros(1, PAD).view(np.recarray)[0]


@kernel
def weigh_keeps(book: Book, pad: Pad, seen: Seen, worths: NDArray[np.complex128]) -> None:
    """Fills in the worth of each of THROWS."""
    dealer = int(seen.dealer)
    count_ways(2, book.throw_rates[dealer], seen.hand, pad.their_throws)
    for throw in range(len(THROWS)):
        kept = kept_by(seen.hand, throw)
        hand_chances(kept, seen.hand, pad.hand)
        crib_chances(seen.hand & ~kept, seen.hand, pad)
        worths[throw] = _deal_worth(book, pad, seen, book.pegging[dealer, rank_set(kept)])


@kernel
def hand_chances(kept: Cards, dealt: Cards, chances: Weights) -> None:
    chances[:] = 0
    by_rank = BY_CUT_RANK[rank_set(kept)]
    for suit in range(4):
        flush, nobs = suit_points(kept, suit, False)
        for cut in range(suit, DECK, 4):
            if not dealt >> cut & 1:
                chances[by_rank[rank_of(cut)] + flush + nobs] += 1 / (DECK - 6)


@kernel
def crib_chances(thrown: Cards, dealt: Cards, pad: Pad) -> None:
    """Exact in ranks, over the opponent's throws and the cut. Nobs and a flush are added after."""
    chances = pad.crib
    chances[:] = 0
    first, second, jacks, mass = nth(thrown, 0), nth(thrown, 1), 0.0, 0.0
    for cut in range(13):
        pad.cuts[cut] = 4 - size(of_rank(dealt, cut))
    for pair in range(SETS[2]):
        low, high, weight = MEMBERS[2, pair, 0], MEMBERS[2, pair, 1], pad.their_throws[pair]
        by_rank = BY_CUT_RANK[WITH[3, rank_of(second), WITH[2, rank_of(first), pair]]]
        for cut in range(13):
            left = pad.cuts[cut] - (low == cut) - (high == cut)
            # Five of a rank have no chance, but would score past the end.
            chances[min(np.uint8(by_rank[cut]), POINTS - 1)] += weight * left
        mass, jacks = mass + weight, jacks + weight * ((low == JACK) + (high == JACK))
    for points in range(POINTS):
        chances[points] /= mass * (DECK - 8)
    _perhaps_add(chances, 1, (size(of_rank(thrown, JACK)) + jacks / mass) / 4)
    if suit_of(first) == suit_of(second):
        left = 13 - size(of_suit(dealt, suit_of(first)))
        _perhaps_add(chances, 5, left * (left - 1) * (left - 2) / (46 * 45 * 44))


@kernel
def _perhaps_add(chances: Weights, points: int, chance: float) -> None:
    for before in range(POINTS - points - 1, -1, -1):
        chances[before + points] += chance * chances[before]
        chances[before] *= 1 - chance


@kernel
def _deal_worth(book: Book, pad: Pad, seen: Seen, pegging: Weights) -> complex:
    dealer, ours, theirs = int(seen.dealer), pad.ours[:], pad.theirs[:]
    worths, their_hand = book.worths[1 - dealer], book.their_hand[dealer]
    ours[:] = theirs[:] = 0
    ours[seen.score] = theirs[seen.opponent_score] = 1
    _advance(ours, pegging[0])
    _advance(theirs, pegging[1])
    total, mass = _settle(worths, ours, theirs, GOAL)
    pone, pone_hand = (theirs, their_hand) if dealer else (ours, pad.hand[:])
    _advance(pone, pone_hand)
    worth, chance = _settle(worths, ours, theirs, GOAL)
    last, last_hand = (ours, pad.hand[:]) if dealer else (theirs, their_hand)
    _advance(last, last_hand)
    _advance(last, pad.crib)
    rest_worth, rest_chance = _settle(worths, ours, theirs, 0)
    return (total + worth + rest_worth) / (mass + chance + rest_chance)


@kernel
def _advance(scores: Weights, chances: Weights) -> None:
    """A player scores, and stops at the goal."""
    for score in range(GOAL - 1, -1, -1):
        chance, scores[score] = scores[score], 0.0
        if chance > RARE:
            after = scores[score:]
            for points in range(POINTS):
                after[points] += chance * chances[points]
    for score in range(SCORES, len(scores)):
        scores[GOAL], scores[score] = scores[GOAL] + scores[score], 0.0


@kernel
def _settle(
    worths: NDArray[np.complex64], ours: Weights, theirs: Weights, least: int
) -> tuple[complex, float]:
    """The summed worth and chance where a score is `least` or more. Finished games then drop."""
    total, mass, first, last = 0j, 0.0, 0, GOAL
    while first < GOAL and theirs[first] <= RARE:
        first += 1
    while last > first and theirs[last] <= RARE:
        last -= 1
    for our_score in range(SCORES):
        if ours[our_score] > RARE:
            for their_score in range(first if our_score >= least else least, last + 1):
                chance, worth = (
                    ours[our_score] * theirs[their_score],
                    worths[our_score, their_score],
                )
                total, mass = (
                    total + complex(chance * worth.real, chance * worth.imag),
                    mass + chance,
                )
    ours[GOAL] = theirs[GOAL] = 0
    return total, mass
