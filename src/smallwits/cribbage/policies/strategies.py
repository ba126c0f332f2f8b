"""The rule-based strategies, and the crib tables that the engine computes for them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.policies.keep_rules import (
    IGNORE_HAND,
    OVER_CUTS,
    WITHOUT_CUT,
    KeepRule,
    choose_keep,
    thrown_points,
)
from smallwits.cribbage.policies.peg_rules import GREEDY, LOOK_AHEAD, RANDOM, choose_card
from smallwits.cribbage.rules.cards import DECK, kernel, lowest, rank_of, rest
from smallwits.cribbage.rules.engine import Table, deal, look, new_table
from smallwits.cribbage.rules.observations import Choices, Sights, seen_at
from smallwits.cribbage.rules.show import show_points
from smallwits.cribbage.rules.simulate import Counts, Keys, keys_for, start_paired_game

CRIB_DEALS = 10_000


class Strategy(NamedTuple):
    keep: KeepRule
    peg: int

    def keeps(self, sights: Sights) -> Choices:
        _keeps(self.keep, sights, choices := np.empty(len(sights), np.int64))
        return choices

    def cards(self, sights: Sights) -> Choices:
        _cards(self.peg, sights, choices := np.empty(len(sights), np.int64))
        return choices


def random() -> Strategy:
    return Strategy(KeepRule(IGNORE_HAND, np.zeros((2, 13, 13))), RANDOM)


def greedy() -> Strategy:
    """The baseline of Yale's CPSC 474 course."""
    return Strategy(KeepRule(WITHOUT_CUT, thrown_points()), GREEDY)


def heuristic() -> Strategy:
    return Strategy(KeepRule(OVER_CUTS, crib_table()), LOOK_AHEAD)


@cache
def crib_table() -> NDArray[np.float64]:
    """[is dealer, low rank, high rank]: the mean crib, when Greedy throws the other two."""
    sums, counts = np.zeros((2, 2, 13, 13), np.int64)
    _sum_cribs(new_table(), greedy().keep, keys_for(0), sums, counts)
    return sums / np.maximum(counts, 1)


@kernel
def _keeps(rule: KeepRule, sights: Sights, choices: Choices) -> None:
    for row in range(len(sights)):
        choices[row] = choose_keep(rule, seen_at(sights, row))


@kernel
def _cards(rule: int, sights: Sights, choices: Choices) -> None:
    for row in range(len(sights)):
        choices[row] = choose_card(rule, seen_at(sights, row))


@kernel
def _sum_cribs(table: Table, opponent: KeepRule, keys: Keys, sums: Counts, counts: Counts) -> None:
    """Tries every two cards that are left, beside each throw of the opponent's."""
    for index in range(CRIB_DEALS):
        start_paired_game(table, keys, index, 0)
        deal(table, 0, 0)
        for dealer in range(2):
            table.turn = dealer  # Seat 0 deals, so the opponent is seat 1 when we do.
            seen = look(table)
            thrown = seen.hand & ~choose_keep(opponent, seen)
            lows = (1 << DECK) - 1 & ~(seen.hand | 1 << table.cut)
            while lows:
                low, highs = lowest(lows), rest(lows)
                lows = highs
                while highs:
                    high, highs = lowest(highs), rest(highs)
                    crib = thrown | 1 << low | 1 << high
                    sums[dealer, rank_of(low), rank_of(high)] += show_points(crib, table.cut, True)
                    counts[dealer, rank_of(low), rank_of(high)] += 1
