"""What a match adds up."""

from typing import NamedTuple

import numpy as np

from smallwits.cribbage.rules.cards import kernel
from smallwits.cribbage.rules.engine import OVER, Event, match_points
from smallwits.cribbage.rules.simulate import Counts, Tables

FULL_DEALS = 4
"""Points per deal are taken from a game's first deals, which its end almost never cuts short."""


class Totals(NamedTuple):
    """Whole-number sums, so that the order of the work cannot change them. Side 0 is the agent."""

    pairs: Counts
    """[7, 7]: by the agent's match points + 3 as first dealer, and in the other seat."""
    points: Counts
    """[side, is dealer, Event]"""
    counted_deals: Counts
    """[agent is dealer]"""
    deals: Counts
    """[1]"""

    @classmethod
    def zero(cls) -> "Totals":
        return cls(*(np.zeros(shape, np.int64) for shape in ((7, 7), (2, 2, len(Event)), 2, 1)))


@kernel
def count_deal(tables: Tables, seats: Counts, number: int, totals: Totals) -> bool:
    """Adds the deal just played, at the tables that got so far. True if any game goes on."""
    going = False
    for row in range(len(tables)):
        table, seat = tables[row], seats[row]
        going |= table.phase != OVER
        totals.deals[0] += table.deals == number
        if table.deals == number <= FULL_DEALS:
            totals.counted_deals[int(seat == table.dealer)] += 1
            for index in range(table.event_count):
                event = table.events[index]
                side, dealer = int(event.seat != seat), int(event.seat == table.dealer)
                totals.points[side, dealer, event.kind] += event.points
    return going


@kernel
def count_pairs(tables: Tables, totals: Totals) -> None:
    """Finished games: the agent in seat 0, then in seat 1, and so on."""
    for row in range(0, len(tables), 2):
        totals.pairs[3 + match_points(tables[row]), 3 - match_points(tables[row + 1])] += 1
