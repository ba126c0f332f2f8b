"""The network's input for a pegging decision: a feature vector for each playable card."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import card_of_rank, lowest, nth, of_rank, rank_of, rest, size
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import GOAL
from smallwits.cribbage.rules.observations import (
    Observation,
    Observations,
    observation_at,
    own_cards_and_cut,
)
from smallwits.cribbage.rules.pile import (
    LIMIT,
    card_from_end,
    lay,
    peg_points,
    playable,
)

RANK, BEFORE, HELD, SHOWN, KNOWN, REPLY, ANSWER, TOTAL = range(0, 8 * 13, 13)
"""The offset of each block of features. TOTAL is the count after the card, one-hot.

The others have an entry for each rank: this card; the card before it; our remaining cards; the
opponent's played cards; all cards seen; the points for a reply of that rank; and the points for our
best answer to that reply.
"""
THEY_HOLD = TOTAL + LIMIT + 1
POINTS, DEALER, ALONE, WIDTH = range(THEY_HOLD + 5, THEY_HOLD + 9)
SCALE = 1 / 4
UNPLAYABLE = -1 * SCALE
"""The feature's value for a reply or an answer that would take the count past 31."""


def card_features(
    observations: Observations,
) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_]]:
    """Returns the features [rows, 4, WIDTH] and two masks [rows, 4], by card in the hand.

    The first mask marks the playable cards, with only one card of each rank. The second marks those
    that win the game at once.
    """
    features = np.zeros((len(observations), 4, WIDTH), np.float32)
    options, winning = np.zeros((2, len(observations), 4), np.bool_)
    _fill(observations, features, options, winning)
    return features, options, winning


@kernel
def _fill(
    observations: Observations,
    features: NDArray[np.float32],
    options: NDArray[np.bool_],
    winning: NDArray[np.bool_],
) -> None:
    for row in range(len(observations)):
        obs = observation_at(observations, row)
        cards = playable(obs.hand, obs.pile.total)
        for place in range(size(cards)):
            card = nth(cards, place)
            if card == lowest(of_rank(cards, rank_of(card))):
                options[row, place] = True
                winning[row, place] = obs.score + peg_points(lay(obs.pile, card)) >= GOAL
                _describe(obs, card, features[row, place])


@kernel
def _describe(obs: Observation, card: int, out: NDArray[np.float32]) -> None:
    pile, hand = lay(obs.pile, card), obs.hand & ~(1 << card)
    known = own_cards_and_cut(obs) | obs.opponent_played
    out[RANK + rank_of(card)] = out[TOTAL + pile.total] = 1
    out[THEY_HOLD + 4 - size(obs.opponent_played)] = 1
    out[POINTS] = SCALE * peg_points(pile)
    out[DEALER], out[ALONE] = obs.dealer, obs.opponent_passed
    if obs.pile.cards:
        out[BEFORE + rank_of(card_from_end(obs.pile.cards, 0))] = 1
    for rank in range(13):
        out[HELD + rank] = size(of_rank(hand, rank))
        out[SHOWN + rank] = size(of_rank(obs.opponent_played, rank))
        out[KNOWN + rank] = -SCALE * size(of_rank(known, rank))
        if not playable(1 << card_of_rank(rank), pile.total):
            out[REPLY + rank] = UNPLAYABLE
            continue
        replied = lay(pile, card_of_rank(rank))
        out[REPLY + rank] = SCALE * peg_points(replied)
        answers, best = playable(hand, replied.total), UNPLAYABLE
        while answers:
            answer, answers = lowest(answers), rest(answers)
            best = max(best, SCALE * peg_points(lay(replied, answer)))
        out[ANSWER + rank] = best
