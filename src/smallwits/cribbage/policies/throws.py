"""The 15 throws from six cards, ranked."""

from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from smallwits.core.errors import UserError
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.policy import Policy, RulePolicy, checked_policy
from smallwits.cribbage.rules.cards import DECK, Typed, mask_of, parse_exactly, show, spaced
from smallwits.cribbage.rules.ranks import warn_of_bare_ranks, with_suits
from smallwits.cribbage.rules.show import show_points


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


def rank_throws(hand: Typed, dealer: bool, agent: Policy | None = None) -> list[Throw]:
    """The best first. Pegging is the agent's own estimate, or else simulated against Greedy."""
    if isinstance(dealer, str):
        raise UserError(f"dealer={dealer!r} is text; give True or False")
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
                keep=show(kept),
                throw=show(dealt & ~kept),
                total=mean + crib + pegging,
                hand=mean,
                lowest=min(shows),
                highest=max(shows),
                crib=crib,
                pegging=pegging,
            )
        )
    return sorted(throws, key=lambda throw: -throw.total)
