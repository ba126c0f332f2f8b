"""The 15 throws from six cards, ranked."""

from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np

from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import Policy, RulePolicy
from smallwits.cribbage.policies.strategies import Strategy
from smallwits.cribbage.rules.cards import DECK, Cards, Typed, mask_of, parse_exactly, show
from smallwits.cribbage.rules.observations import Choices, Sights
from smallwits.cribbage.rules.show import rank_set, show_points
from smallwits.cribbage.rules.simulate import simulate_deals

PEGGING_DEALS = 2000


class Throw(NamedTuple):
    """In points for the player."""

    keep: str
    throw: str
    total: float
    hand: float
    """The mean over the 46 cuts."""
    lowest: int
    highest: int
    crib: float
    """Negative when it is the opponent's."""
    pegging: float
    """Own points less the opponent's."""


class _Keeping:
    """A strategy's pegging, with one keep."""

    def __init__(self, strategy: Strategy, kept: Cards) -> None:
        self.cards, self.kept = strategy.cards, kept

    def keeps(self, sights: Sights) -> Choices:
        return np.full(len(sights), self.kept)


def rank_throws(hand: Typed, dealer: bool, agent: Policy | None = None) -> list[Throw]:
    """The best first. Pegging is the agent's own estimate, or else simulated against Greedy."""
    cards = sorted(parse_exactly(hand, 6, "a hand to throw from"))
    dealt, seat = mask_of(cards), int(dealer)
    strategy = agent.strategy if isinstance(agent, RulePolicy) else strategies.heuristic()

    def crib_and_pegging(kept: Cards, low: int, high: int) -> tuple[float, float]:
        if isinstance(agent, Expert):
            return agent.crib_and_pegging(dealt, kept, dealer)
        return float(strategies.crib_table()[seat, low // 4, high // 4]), pegging(kept)

    def pegging(kept: Cards) -> float:
        if strategy.keep.pegging.any():
            return float(strategy.keep.pegging[seat, rank_set(kept)])
        sides = _Keeping(strategy, kept), strategies.greedy()
        return float(simulate_deals(sides, np.full(PEGGING_DEALS, seat), 0, dealt).pegging.mean())

    throws = []
    for low, high in combinations(cards, 2):
        kept = dealt & ~mask_of((low, high))
        shows = [show_points(kept, cut, False) for cut in range(DECK) if cut not in cards]
        crib, pegs = crib_and_pegging(kept, low, high)
        mean, crib = fmean(shows), crib if dealer else -crib
        figures = mean + crib + pegs, mean, min(shows), max(shows), crib, pegs
        throws.append(Throw(show(kept), show(dealt & ~kept), *figures))
    return sorted(throws, key=lambda throw: -throw.total)
