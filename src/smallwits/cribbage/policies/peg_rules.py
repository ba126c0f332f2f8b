"""Rules for which card to peg: at random, greedily, or by looking two cards ahead."""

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
"""The value, in points, of a play that wins the game."""
KEPT_SHARE = np.array([1.0, 1.05, 1.05, 1.1, 1.45, 1.05, 1.0, 1.0, 0.95, 0.95, 1.1, 0.9, 0.85])
"""The relative chance that a player keeps each rank. Fives are seldom thrown, and kings often."""
NEIGHBOURS = np.array([1.9, 1.5, 1.2])
"""How much likelier a hidden card is at a distance of 0, 1 or 2 ranks from a card that the opponent
has played. Players keep pairs and runs.
"""
LOW_CARD_SAVED = 0.02
"""A bonus per rank for playing a high card, which saves low ones for the last-card point."""


@kernel
def choose_card(rule: int, obs: Observation) -> int:
    """The playable card that the rule values most, with ties broken uniformly at random."""
    cards = playable(obs.hand, obs.pile.total)
    if not rest(cards):
        return lowest(cards)
    best = NOTHING_YET
    while cards:
        card, cards = lowest(cards), rest(cards)
        best = better(best, card, card_value(rule, obs, card), obs.luck)
    return best.option


@kernel
def card_value(rule: int, obs: Observation, card: int) -> float:
    if rule == GREEDY:
        return _greedy_value(obs, card)
    return _look_ahead(obs, card) if rule == LOOK_AHEAD else 0.0


@kernel
def _greedy_value(obs: Observation, card: int) -> float:
    pile = lay(obs.pile, card)
    # The original Greedy (Yale's CPSC 474) values 31 at 1 point, not 2, after the opponent's go.
    return peg_points(pile) - (obs.opponent_passed and pile.total == LIMIT)


@kernel
def _look_ahead(obs: Observation, card: int) -> float:
    """The card's points, minus the opponent's expected reply, plus our best card after that."""
    pile, hand = lay(obs.pile, card), obs.hand & ~(1 << card)
    points = peg_points(pile)
    value = _points_value(points, obs.score) + LOW_CARD_SAVED * rank_of(card)
    score, held = obs.score + points, 4 - size(obs.opponent_played)
    if pile.total == LIMIT:
        return value
    if obs.opponent_passed or not held:
        return value + _alone(pile, hand, score)

    # Assume that the opponent scores whenever it can. Split the unseen cards into those that would
    # score, those that are playable but score nothing ("quiet"), and the unplayable.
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
    """The value of our best card after the opponent's reply, or -1 if we must say go."""
    cards = playable(hand, pile.total)
    if not cards:
        return 0.0 if pile.total == LIMIT else -1.0
    best = 0.0
    while cards:
        after, cards = lay(pile, lowest(cards)), rest(cards)
        # The nearer the count is to 31, the likelier we are to get the point for the go.
        go = 0.0 if after.total == LIMIT else max(after.total - 21, 0) / 10
        best = max(best, _points_value(peg_points(after), score) + go)
    return best


@kernel
def _alone(pile: Pile, hand: Cards, score: int) -> float:
    """The value of laying our cards greedily towards 31, once the opponent cannot play."""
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
