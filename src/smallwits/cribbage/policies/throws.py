"""Ranks the 15 ways to throw two of six cards, by expected points."""

from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from smallwits.core.errors import UserError
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import Policy, RulePolicy, checked_policy
from smallwits.cribbage.rules.cards import (
    DECK,
    CardsText,
    format_cards,
    mask_of,
    parse_exactly,
    spaced,
)
from smallwits.cribbage.rules.ranks import warn_of_bare_ranks, with_suits
from smallwits.cribbage.rules.show import show_points


class Throw(NamedTuple):
    """One way to throw, with its expected points for the player."""

    keep: str
    throw: str
    total: float
    hand: float
    """The kept cards' mean points over the 46 possible cuts.

    `lowest` and `highest` are their points with the worst cut and with the best.
    """
    lowest: int
    highest: int
    crib: float
    """The crib's mean points, negative if it is the opponent's crib."""
    pegging: float
    """The player's mean pegging points less the opponent's."""


def rank_throws(hand: CardsText, dealer: bool, agent: Policy | None = None) -> list[Throw]:
    """All 15 throws, best first.

    Pegging points are `agent`'s own estimate, or else simulated against the greedy agent.
    """
    if dealer not in (True, False):
        raise UserError(f"dealer={dealer!r} does not say who deals; give True or False")
    warn_of_bare_ranks(hand := spaced(hand))
    cards = sorted(parse_exactly(with_suits(None, hand)[1], 6, "a hand to throw from"))
    dealt = mask_of(cards)
    estimator = RulePolicy(strategies.heuristic()) if agent is None else checked_policy(agent)
    throws = []
    for pair in combinations(cards, 2):
        kept = dealt & ~mask_of(pair)
        shows = [show_points(kept, cut, False) for cut in range(DECK) if cut not in cards]
        crib, pegging = estimator.crib_and_pegging(dealt, kept, dealer)
        mean, crib = fmean(shows), crib if dealer else -crib
        throws.append(
            Throw(
                keep=format_cards(kept),
                throw=format_cards(dealt & ~kept),
                total=mean + crib + pegging,
                hand=mean,
                lowest=min(shows),
                highest=max(shows),
                crib=crib,
                pegging=pegging,
            )
        )
    return sorted(throws, key=lambda throw: -throw.total)
