"""Which card to lay."""

import numpy as np

from smallwits.cribbage.policies.ties import NOTHING_YET, TIE, better
from smallwits.cribbage.rules.cards import (
    ALL_CARDS,
    Cards,
    lowest,
    of_rank,
    rank_of,
    rest,
    size,
)
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import GOAL
from smallwits.cribbage.rules.observations import Observation, own_cards_and_cut
from smallwits.cribbage.rules.pile import LIMIT, Pile, lay, peg_points, playable

RANDOM, GREEDY, LOOK_AHEAD = range(3)
WINNING = 30.0
"""What going out is worth, in points."""
KEPT_SHARE = np.array([1.0, 1.05, 1.05, 1.1, 1.45, 1.05, 1.0, 1.0, 0.95, 0.95, 1.1, 0.9, 0.85])
"""How readily each rank is kept: fives seldom go to the crib, and kings often do."""
NEIGHBOURS = np.array([1.9, 1.5, 1.2])
"""Hands hold pairs and runs: a rank is likelier at distance 0, 1 or 2 from a card already shown."""
LOW_CARD_SAVED = 0.02
"""Per rank. A low card is worth holding back for the go."""


@kernel
def choose_card(rule: int, obs: Observation) -> int:
    """The legal card that the rule values most. Ties are uniform over cards."""
    cards = playable(obs.hand, obs.pile.total)
    if not rest(cards):
        return lowest(cards)
    best = NOTHING_YET
    while cards:
        card, cards = lowest(cards), rest(cards)
        value = 0.0
        if rule == GREEDY:
            value = _greedy_value(obs, card)
        elif rule == LOOK_AHEAD:
            value = _look_ahead(obs, card)
        best = better(best, card, value, obs.luck)
    return best.option


@kernel
def _greedy_value(obs: Observation, card: int) -> float:
    pile = lay(obs.pile, card)
    # After the opponent's go, the course's Greedy values 31 at 1.
    return peg_points(pile) - (obs.opponent_passed and pile.total == LIMIT)


@kernel
def _look_ahead(obs: Observation, card: int) -> float:
    """The card's points, less the likely reply's, plus those of the best answer to that."""
    pile, hand = lay(obs.pile, card), obs.hand & ~(1 << card)
    points = peg_points(pile)
    value = _points_value(points, obs.score) + LOW_CARD_SAVED * rank_of(card)
    score, held = obs.score + points, 4 - size(obs.opponent_played)
    if pile.total == LIMIT:
        return value
    if obs.opponent_passed or not held:
        return value + _alone(pile, hand, score)

    # The opponent is taken to score whenever it can: sort the unseen cards into those that would
    # score, those that could only be laid, and the rest.
    unseen = ALL_CARDS & ~(own_cards_and_cut(obs) | obs.opponent_played)
    everything = scoring = quiet = after_scoring = after_quiet = 0.0
    for rank in range(13):
        replies = of_rank(unseen, rank)
        weight = size(replies) * _likelihood(rank, obs.opponent_played)
        everything += weight
        if playable(replies, pile.total):
            replied = lay(pile, lowest(replies))
            lost = peg_points(replied)
            net = _answer(replied, hand, score) - _points_value(lost, obs.opponent_score)
            if lost:
                scoring, after_scoring = scoring + weight, after_scoring + weight * net
            else:
                quiet, after_quiet = quiet + weight, after_quiet + weight * net
    cannot_score = (1 - scoring / everything) ** held
    cannot_play = (1 - (scoring + quiet) / everything) ** held
    value += (1 - cannot_score) * after_scoring / max(scoring, TIE)
    value += (cannot_score - cannot_play) * after_quiet / max(quiet, TIE)
    return value + (cannot_play * _alone(pile, hand, score) if cannot_play > TIE else 0.0)


@kernel
def _answer(pile: Pile, hand: Cards, score: int) -> float:
    """The value of our turn, after the opponent's card."""
    cards = playable(hand, pile.total)
    if not cards:
        return 0.0 if pile.total == LIMIT else -1.0
    best = 0.0
    while cards:
        after, cards = lay(pile, lowest(cards)), rest(cards)
        # The nearer to 31, the likelier that ours is the last card.
        go = 0.0 if after.total == LIMIT else max(after.total - 21, 0) / 10
        best = max(best, _points_value(peg_points(after), score) + go)
    return best


@kernel
def _alone(pile: Pile, hand: Cards, score: int) -> float:
    """The value of finishing the count by ourselves, taking the most at each card."""
    points = 0
    while playable(hand, pile.total):
        cards, most, choice = playable(hand, pile.total), -1, 0
        while cards:
            card, cards = lowest(cards), rest(cards)
            if peg_points(lay(pile, card)) >= most:
                most, choice = peg_points(lay(pile, card)), card
        pile, hand, points = lay(pile, choice), hand & ~(1 << choice), points + most
    return _points_value(points + (pile.total < LIMIT), score)


@kernel
def _points_value(points: int, score: int) -> float:
    return WINNING if score < GOAL <= score + points else float(points)


@kernel
def _likelihood(rank: int, shown: Cards) -> float:
    likelihood = KEPT_SHARE[rank]
    while shown:
        distance, shown = abs(rank_of(lowest(shown)) - rank), rest(shown)
        likelihood *= NEIGHBOURS[distance] if distance < len(NEIGHBOURS) else 1.0
    return likelihood
