"""The random, greedy and heuristic strategies: which cards each one keeps, and which it pegs."""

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
from smallwits.cribbage.rules.cards import ALL_CARDS, Cards, lowest, nth, rank_of, rest
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.engine import State, deal, observe
from smallwits.cribbage.rules.observations import Choices, Observations, observation_at
from smallwits.cribbage.rules.show import rank_set, show_points
from smallwits.cribbage.rules.simulate import (
    Counts,
    Keys,
    keys_for,
    simulate_deals,
    start_paired_game,
)

CRIB_DEALS, PEGGING_DEALS = 10_000, 2000


class Strategy(NamedTuple):
    keep: KeepRule
    peg: int

    def keeps(self, observations: Observations) -> Choices:
        _keeps(self.keep, observations, choices := np.empty(len(observations), np.int64))
        return choices

    def cards(self, observations: Observations) -> Choices:
        _cards(self.peg, observations, choices := np.empty(len(observations), np.int64))
        return choices

    def crib_and_pegging(self, dealt: Cards, kept: Cards, dealer: bool) -> tuple[float, float]:
        """Estimates the crib's points, and our pegging points less the opponent's, for `kept`.

        Pegging is looked up if the rule has a table, or else simulated against the greedy agent.
        """
        seat, thrown = int(dealer), dealt & ~kept
        crib = crib_table()[seat, rank_of(nth(thrown, 0)), rank_of(nth(thrown, 1))]
        if self.keep.pegging.any():
            return float(crib), float(self.keep.pegging[seat, rank_set(kept)])
        sides = _FixedKeep(self, kept), greedy()
        deals = simulate_deals(sides, np.full(PEGGING_DEALS, seat), 0, dealt)
        return float(crib), float(deals.pegging.mean())


class _FixedKeep:
    """A player that always keeps the given cards, and pegs as the strategy does."""

    def __init__(self, strategy: Strategy, kept: Cards) -> None:
        self.cards, self.kept = strategy.cards, kept

    def keeps(self, observations: Observations) -> Choices:
        return np.full(len(observations), self.kept)


def random() -> Strategy:
    return Strategy(KeepRule(IGNORE_HAND, np.zeros((2, 13, 13))), RANDOM)


def greedy() -> Strategy:
    """The baseline agent of Yale's CPSC 474 course."""
    return Strategy(KeepRule(WITHOUT_CUT, thrown_points()), GREEDY)


def heuristic() -> Strategy:
    return Strategy(KeepRule(OVER_CUTS, crib_table()), LOOK_AHEAD)


@cache
def crib_table() -> NDArray[np.float64]:
    """[is dealer, low rank, high rank]: the crib's mean points when we throw those two ranks and
    the greedy agent throws the other two cards.
    """
    sums, counts = np.zeros((2, 2, 13, 13), np.int64)
    _sum_cribs(State.zeros(), greedy().keep, keys_for(0), sums, counts)
    return sums / np.maximum(counts, 1)


@kernel
def _keeps(rule: KeepRule, observations: Observations, choices: Choices) -> None:
    for row in range(len(observations)):
        choices[row] = choose_keep(rule, observation_at(observations, row))


@kernel
def _cards(rule: int, observations: Observations, choices: Choices) -> None:
    for row in range(len(observations)):
        choices[row] = choose_card(rule, observation_at(observations, row))


@kernel
def _sum_cribs(state: State, opponent: KeepRule, keys: Keys, sums: Counts, counts: Counts) -> None:
    """For each throw that the opponent makes, scores the crib with every pair of cards that we
    could add.
    """
    for index in range(CRIB_DEALS):
        start_paired_game(state, keys, index, 0)
        deal(state, 0, 0)
        for dealer in range(2):
            # The opponent's seat. Seat 0 deals, so the opponent has seat 1 when we are the dealer.
            state.turn = dealer
            obs = observe(state)
            thrown = obs.hand & ~choose_keep(opponent, obs)
            lows = ALL_CARDS & ~(obs.hand | 1 << state.cut)
            while lows:
                low, highs = lowest(lows), rest(lows)
                lows = highs
                while highs:
                    high, highs = lowest(highs), rest(highs)
                    crib = thrown | 1 << low | 1 << high
                    sums[dealer, rank_of(low), rank_of(high)] += show_points(crib, state.cut, True)
                    counts[dealer, rank_of(low), rank_of(high)] += 1
