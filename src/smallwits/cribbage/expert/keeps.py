"""Values each way to keep four of six cards, given the game's score.

The points from pegging, the hands and the crib each have a distribution, and are added in the order
in which the rules count them. They are treated as independent, although they share the cut.
"""

import numpy as np

from smallwits.cribbage.expert.book import OURS, POINTS, SCORES, THEIRS, Book
from smallwits.cribbage.expert.holdings import MEMBERS, SETS, WITH, Weights, count_ways
from smallwits.cribbage.expert.values import ZERO, Value, Values, divided, plus, put, times
from smallwits.cribbage.policies.keep_rules import THROWS, kept_by
from smallwits.cribbage.rules.cards import (
    DECK,
    JACK,
    Cards,
    nth,
    of_rank,
    of_suit,
    rank_of,
    size,
    suit_of,
)
from smallwits.cribbage.rules.compiled import Struct, array, kernel
from smallwits.cribbage.rules.engine import GOAL
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.show import BY_CUT_RANK, rank_set, suit_points

RARE = 1e-5
"""Scores with a lower probability than this are skipped, for speed."""


class KeepWorkspace(Struct):
    """Scratch arrays for `value_keeps`."""

    their_throws = array(np.float64, SETS[2])
    """[pair of ranks]: the unnormalised probability that the opponent throws that pair."""
    cuts = array(np.int64, 13)
    """[rank]: how many cards of that rank could be the cut."""
    hand = array(np.float64, POINTS)
    """[points]: the distribution of our hand's points. `crib` is that of the crib's."""
    crib = array(np.float64, POINTS)
    ours = array(np.float64, GOAL + POINTS)
    """[score]: the distribution of our total score. `theirs` is that of the opponent's."""
    theirs = array(np.float64, GOAL + POINTS)


@kernel
def value_keeps(book: Book, workspace: KeepWorkspace, obs: Observation, values: Values) -> None:
    """Writes the value of each of the 15 `THROWS` to `values`."""
    dealer = int(obs.dealer)
    count_ways(2, book.throw_rates[dealer], obs.hand, workspace.their_throws)
    for throw in range(len(THROWS)):
        kept = kept_by(obs.hand, throw)
        hand_probabilities(kept, obs.hand, workspace.hand)
        crib_probabilities(obs.hand & ~kept, obs.hand, workspace)
        put(values, throw, _deal_value(book, workspace, obs, book.pegging[dealer, rank_set(kept)]))


@kernel
def hand_probabilities(kept: Cards, dealt: Cards, probabilities: Weights) -> None:
    probabilities[:] = 0
    by_rank = BY_CUT_RANK[rank_set(kept)]
    for suit in range(4):
        flush, nobs = suit_points(kept, suit, False)
        for cut in range(suit, DECK, 4):
            if not dealt >> cut & 1:
                probabilities[by_rank[rank_of(cut)] + flush + nobs] += 1 / (DECK - 6)


@kernel
def crib_probabilities(thrown: Cards, dealt: Cards, workspace: KeepWorkspace) -> None:
    """Writes the distribution of the crib's points to `workspace.crib`.

    The points from ranks are summed exactly over the opponent's throws and the cut. Nobs and a
    flush are then added as independent events.
    """
    probabilities = workspace.crib
    probabilities[:] = 0
    first, second, jacks, mass = nth(thrown, 0), nth(thrown, 1), 0.0, 0.0
    for cut in range(13):
        workspace.cuts[cut] = 4 - size(of_rank(dealt, cut))
    for pair in range(SETS[2]):
        low, high = MEMBERS[2, pair, 0], MEMBERS[2, pair, 1]
        weight = workspace.their_throws[pair]
        by_rank = BY_CUT_RANK[WITH[3, rank_of(second), WITH[2, rank_of(first), pair]]]
        for cut in range(13):
            left = workspace.cuts[cut] - (low == cut) - (high == cut)
            # Five cards of one rank have no weight, but their score would index out of range.
            probabilities[min(int(np.uint8(by_rank[cut])), POINTS - 1)] += weight * left
        mass, jacks = mass + weight, jacks + weight * ((low == JACK) + (high == JACK))
    for points in range(POINTS):
        probabilities[points] /= mass * (DECK - 8)
    _add_with_probability(probabilities, 1, (size(of_rank(thrown, JACK)) + jacks / mass) / 4)
    if suit_of(first) == suit_of(second):
        left = 13 - size(of_suit(dealt, suit_of(first)))
        flush = left * (left - 1) * (left - 2) / (46 * 45 * 44)
        _add_with_probability(probabilities, 5, flush)


@kernel
def _add_with_probability(probabilities: Weights, points: int, probability: float) -> None:
    for before in range(POINTS - points - 1, -1, -1):
        probabilities[before + points] += probability * probabilities[before]
        probabilities[before] *= 1 - probability


@kernel
def _deal_value(book: Book, workspace: KeepWorkspace, obs: Observation, pegging: Weights) -> Value:
    dealer, ours, theirs = int(obs.dealer), workspace.ours[:], workspace.theirs[:]
    values, our_hand, their_hand = (
        book.values[1 - dealer],
        workspace.hand[:],
        book.their_hand[dealer],
    )
    ours[:] = theirs[:] = 0
    ours[obs.score] = theirs[obs.opponent_score] = 1

    _advance(ours, pegging[OURS])
    _advance(theirs, pegging[THEIRS])
    pegged_out, pegged_out_mass = _settle(values, ours, theirs, GOAL)

    pone, pone_hand = (theirs, their_hand) if dealer else (ours, our_hand)
    _advance(pone, pone_hand)
    pone_out, pone_out_mass = _settle(values, ours, theirs, GOAL)

    last, last_hand = (ours, our_hand) if dealer else (theirs, their_hand)
    _advance(last, last_hand)
    _advance(last, workspace.crib)
    others, others_mass = _settle(values, ours, theirs, 0)

    total = plus(plus(pegged_out, pone_out), others)
    return divided(total, pegged_out_mass + pone_out_mass + others_mass)


@kernel
def _advance(scores: Weights, probabilities: Weights) -> None:
    """Adds points with these probabilities to a distribution over scores, capped at GOAL."""
    for score in range(GOAL - 1, -1, -1):
        probability, scores[score] = scores[score], 0.0
        if probability > RARE:
            after = scores[score:]
            for points in range(POINTS):
                after[points] += probability * probabilities[points]
    for score in range(SCORES, len(scores)):
        scores[GOAL], scores[score] = scores[GOAL] + scores[score], 0.0


@kernel
def _settle(values: Values, ours: Weights, theirs: Weights, least: int) -> tuple[Value, float]:
    """Sums probability times value over the (our, their) scores where either reaches `least`.

    Returns that sum and the total probability. Finished games are then removed from both
    distributions, so that they are not counted again.
    """
    total, mass, first, last = ZERO, 0.0, 0, GOAL
    while first < GOAL and theirs[first] <= RARE:
        first += 1
    while last > first and theirs[last] <= RARE:
        last -= 1
    for our_score in range(SCORES):
        if ours[our_score] > RARE:
            for their_score in range(first if our_score >= least else least, last + 1):
                probability = ours[our_score] * theirs[their_score]
                total = plus(total, times(values[our_score, their_score], probability))
                mass += probability
    ours[GOAL] = theirs[GOAL] = 0
    return total, mass
