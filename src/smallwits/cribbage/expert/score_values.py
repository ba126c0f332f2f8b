"""Computes the value of every pair of game scores, by backward induction over recorded deals."""

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.expert.book import SCORES
from smallwits.cribbage.expert.values import VALUE, ZERO, Value, Values, divided, plus, put
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import GOAL, stake
from smallwits.cribbage.rules.simulate import States


def score_values(as_pone: States, as_dealer: States) -> Values:
    """[we deal, our score, their score]: the value before a deal.

    Every recorded deal is replayed from every pair of scores, event by event, so that whoever
    reaches 121 first wins.
    """
    values = np.zeros((2, SCORES, SCORES), VALUE)
    for loser in range(GOAL):
        values[:, GOAL, loser] = Value(stake(loser), 1)
        values[:, loser, GOAL] = Value(-stake(loser), 0)
    # A game cannot end with both players at the goal, but keeps.py treats their pegging as
    # independent and so reads this entry. Count it as an even chance.
    values[:, GOAL, GOAL] = Value(0, 0.5)
    _fill(values, np.stack([_gains(as_pone, 1), _gains(as_dealer, 0)]))
    return values


def between_equals(values: Values) -> Values:
    """Makes the values zero-sum, by averaging each with the negated value from the other seat."""
    theirs, mean = values[::-1].swapaxes(1, 2), np.empty_like(values)
    mean["match_points"] = (values["match_points"] - theirs["match_points"]) / 2
    mean["win_probability"] = (values["win_probability"] + 1 - theirs["win_probability"]) / 2
    return mean


def _gains(states: States, seat: int) -> NDArray[np.int8]:
    """[deals, events]: each scoring event in order, positive if we scored and negative if the
    opponent did, padded with zeros.
    """
    events = states["events"]
    gains = np.where(events["seat"] == seat, events["points"], -events["points"])
    gains[np.arange(gains.shape[1]) >= states["event_count"][:, None]] = 0
    return np.take_along_axis(gains, np.argsort(gains == 0, stable=True), 1).astype(np.int8)


@kernel
def _fill(values: Values, gains: NDArray[np.int8]) -> None:
    """Fills `values` for every pair of scores, from the highest scores down.

    Someone scores in every deal, so each value depends only on values that are already filled in.
    """
    for ours in range(GOAL - 1, -1, -1):
        for theirs in range(GOAL - 1, -1, -1):
            for dealer in range(2):
                total = ZERO
                for deal in gains[dealer]:
                    our_score, their_score = _replay(deal, ours, theirs)
                    total = plus(total, values[1 - dealer, our_score, their_score])
                put(values[dealer, ours], theirs, divided(total, len(gains[dealer])))


@kernel
def _replay(gains: NDArray[np.int8], ours: int, theirs: int) -> tuple[int, int]:
    """The two scores after one recorded deal, which ends as soon as either reaches the goal."""
    for gain in gains:
        if not gain or ours >= GOAL or theirs >= GOAL:
            break
        ours, theirs = ours + max(gain, 0), theirs - min(gain, 0)
    return min(ours, GOAL), min(theirs, GOAL)
