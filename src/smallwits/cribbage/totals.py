"""What a match adds up."""

from typing import NamedTuple

import numpy as np

from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import OVER, match_points
from smallwits.cribbage.rules.events import EventKind
from smallwits.cribbage.rules.simulate import Counts, States, add_points

FULL_DEALS = 4
"""Points per deal are taken from a game's first deals, which its end almost never cuts short."""


class Totals(NamedTuple):
    """Whole-number sums, so that the order of the work cannot change them. Side 0 is the agent."""

    pairs: Counts
    """[7, 7]: by the agent's match points + 3 as first dealer, and in the other seat."""
    points: Counts
    """[side, is dealer, EventKind]"""
    counted_deals: Counts
    """[agent is dealer]"""
    deals: Counts
    """[1]"""

    @classmethod
    def zero(cls) -> "Totals":
        return cls(*(np.zeros(shape, np.int64) for shape in ((7, 7), (2, 2, len(EventKind)), 2, 1)))


@kernel
def count_deal(states: States, seats: Counts, number: int, totals: Totals) -> bool:
    """Adds the deal just played, in the games that got so far. True if any game goes on."""
    going = False
    for row in range(len(states)):
        state, seat = states[row], seats[row]
        going |= state.phase != OVER
        totals.deals[0] += state.deals == number
        if state.deals == number <= FULL_DEALS:
            dealer = int(seat == state.dealer)
            totals.counted_deals[dealer] += 1
            add_points(state, seat, totals.points[0, dealer])
            add_points(state, 1 - seat, totals.points[1, 1 - dealer])
    return going


@kernel
def count_pairs(states: States, totals: Totals) -> None:
    """Finished games: the agent in seat 0, then in seat 1, and so on."""
    for row in range(0, len(states), 2):
        totals.pairs[3 + match_points(states[row]), 3 - match_points(states[row + 1])] += 1
