"""A pegging decision as a network sees it: one row of numbers for each card that could be laid."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import kernel, lowest, nth, of_rank, rank_of, rest, size
from smallwits.cribbage.rules.engine import GOAL, Seen
from smallwits.cribbage.rules.observations import Sights, seen_at
from smallwits.cribbage.rules.pile import CARD_BITS, CARD_MASK, LIMIT, lay, peg_points, playable

RANK, BEFORE, HELD, SHOWN, KNOWN, REPLY, ANSWER, TOTAL = range(0, 8 * 13, 13)
"""Where each block starts. The first seven go by rank."""
THEY_HOLD = TOTAL + LIMIT + 1
POINTS, DEALER, ALONE, WIDTH = range(THEY_HOLD + 5, THEY_HOLD + 9)
SCALE = 1 / 4
CANNOT = -1 * SCALE


def card_features(
    sights: Sights,
) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_]]:
    """By [row, place in the hand]: the features, the cards to choose from, and those that go out.

    Of several cards of one rank, only the first is to choose from.
    """
    features = np.zeros((len(sights), 4, WIDTH), np.float32)
    options, winning = np.zeros((2, len(sights), 4), np.bool_)
    _fill(sights, features, options, winning)
    return features, options, winning


@kernel
def _fill(
    sights: Sights,
    features: NDArray[np.float32],
    options: NDArray[np.bool_],
    winning: NDArray[np.bool_],
) -> None:
    for row in range(len(sights)):
        seen = seen_at(sights, row)
        cards = playable(seen.hand, seen.pile.total)
        for place in range(size(cards)):
            card = nth(cards, place)
            if card == lowest(of_rank(cards, rank_of(card))):
                options[row, place] = True
                winning[row, place] = seen.score + peg_points(lay(seen.pile, card)) >= GOAL
                _describe(seen, card, features[row, place])


@kernel
def _describe(seen: Seen, card: int, out: NDArray[np.float32]) -> None:
    pile, hand = lay(seen.pile, card), seen.hand & ~(1 << card)
    known = seen.kept | seen.thrown | 1 << seen.cut | seen.opponent_played
    out[RANK + rank_of(card)] = out[TOTAL + pile.total] = 1
    out[THEY_HOLD + 4 - size(seen.opponent_played)] = 1
    out[POINTS], out[DEALER], out[ALONE] = (
        SCALE * peg_points(pile),
        seen.dealer,
        seen.opponent_passed,
    )
    if seen.pile.cards:
        out[BEFORE + rank_of((pile.cards >> CARD_BITS & CARD_MASK) - 1)] = 1
    for rank in range(13):
        out[HELD + rank] = size(of_rank(hand, rank))
        out[SHOWN + rank] = size(of_rank(seen.opponent_played, rank))
        out[KNOWN + rank] = -SCALE * size(of_rank(known, rank))
        if not playable(1 << 4 * rank, pile.total):
            out[REPLY + rank] = CANNOT
            continue
        replied = lay(pile, 4 * rank)
        out[REPLY + rank], answers, best = (
            SCALE * peg_points(replied),
            playable(hand, replied.total),
            CANNOT,
        )
        while answers:
            best, answers = (
                max(best, SCALE * peg_points(lay(replied, lowest(answers)))),
                rest(answers),
            )
        out[ANSWER + rank] = best
