"""The statistics that a match accumulates."""

from typing import NamedTuple

import numpy as np

from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import OVER, match_points
from smallwits.cribbage.rules.events import EventKind
from smallwits.cribbage.rules.simulate import Counts, States, add_points

FULL_DEALS = 4
"""Points per deal are averaged over only this many deals of each game.

A later deal may be cut short by a win, which would bias the mean.
"""


class Totals(NamedTuple):
    """Sums over games.

    They are integers, so the order in which threads finish cannot change them.
    """

    pairs: Counts
    """[7, 7]: how many pairs of games (with the seats swapped) had each result.

    The indices are the agent's match points plus 3, in the game that it dealt first and in the
    other game.
    """
    points: Counts
    """[side, is dealer, EventKind]: the points scored. Side 0 is the agent, and 1 its opponent."""
    counted_deals: Counts
    """[agent is dealer]: how many deals `points` covers."""
    deals: Counts
    """[1]: the number of deals played. It is an array so that Numba code can add to it."""

    @classmethod
    def zero(cls) -> "Totals":
        return cls(*(np.zeros(shape, np.int64) for shape in ((7, 7), (2, 2, len(EventKind)), 2, 1)))


@kernel
def count_deal(states: States, seats: Counts, number: int, totals: Totals) -> bool:
    """Adds deal `number` of each game that reached it. Returns whether any game is unfinished."""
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
    """Adds the results of finished games.

    Rows come in pairs: the agent in seat 0, then in seat 1.
    """
    for row in range(0, len(states), 2):
        totals.pairs[3 + match_points(states[row]), 3 - match_points(states[row + 1])] += 1
