"""A pegging decision as a network sees it: one row of numbers for each card that could be laid."""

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
"""Where each block starts. The first seven go by rank."""
THEY_HOLD = TOTAL + LIMIT + 1
POINTS, DEALER, ALONE, WIDTH = range(THEY_HOLD + 5, THEY_HOLD + 9)
SCALE = 1 / 4
CANNOT = -1 * SCALE


def card_features(
    observations: Observations,
) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_]]:
    """By [row, place in the hand]: the features, the cards to choose from, and those that go out.

    Of several cards of one rank, only the first is to choose from.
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
            out[REPLY + rank] = CANNOT
            continue
        replied = lay(pile, card_of_rank(rank))
        out[REPLY + rank] = SCALE * peg_points(replied)
        answers, best = playable(hand, replied.total), CANNOT
        while answers:
            answer, answers = lowest(answers), rest(answers)
            best = max(best, SCALE * peg_points(lay(replied, answer)))
        out[ANSWER + rank] = best
