"""Hints and reviews: the expert's evaluation of a person's choices."""

from collections.abc import Iterable
from typing import NamedTuple

from smallwits.cribbage.expert.book import shipped_book
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.play import situations
from smallwits.cribbage.play.session import Decision
from smallwits.cribbage.policies.policy import Advice, Policy
from smallwits.cribbage.rules.cards import NO_CARD, card_name, format_cards
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.pile import unpack

NOTICEABLE = 0.005
"""The smallest cost, in match points, that a review reports.

Smaller gaps are within the expert's own error.
"""
MISTAKES_SHOWN = 5


def rank_choices(obs: Observation, agent: Policy | None = None) -> list[Advice]:
    """Every legal choice, best first. The expert ranks them unless `agent` can do so itself."""
    choices = None if agent is None else agent.advise(obs)
    if choices is None:
        choices = Expert(shipped_book("sound")).advise(obs)
    return sorted(choices, key=lambda advice: -advice.match_points)


def warm_up() -> None:
    """Compiles or loads the expert's Numba code, so that the wait comes before the game."""
    rank_choices(situations.throwing("Ac 2c 3c 4c 5c 6c", dealer=False))
    rank_choices(situations.pegging("Ac 2c 3c 4c", False, "5c", "Ac Kd 2c Qd", None))


def hint(obs: Observation, best: Advice) -> str:
    verb = "throw" if obs.cut == NO_CARD else "play"
    return (
        f"Hint: {verb} {best.cards}. You then win about {best.win_probability:.0%} of the time,"
        " by the expert's estimate."
    )


class Slip(NamedTuple):
    """A choice that the expert would have made otherwise."""

    decision: Decision
    made: Advice
    best: Advice

    @property
    def cost(self) -> float:
        return self.best.match_points - self.made.match_points

    @property
    def verb(self) -> str:
        return "threw" if self.decision.obs.cut == NO_CARD else "played"

    @property
    def situation(self) -> str:
        obs = self.decision.obs
        pile = " ".join(map(card_name, unpack(obs.pile.cards)))
        when = f"after {pile}, count {obs.pile.total}" if pile else "on the lead"
        when = f"for {'your' if obs.dealer else 'its'} crib" if obs.cut == NO_CARD else when
        score = f"deal {self.decision.deal}, {obs.score} to {obs.opponent_score}"
        return f"{score}, holding {format_cards(obs.hand)} {when}"

    def __str__(self) -> str:
        # Turning a loss into a win gains 2 match points. Any remaining gap comes from skunks.
        by_wins = 2 * (self.best.win_probability - self.made.win_probability)
        why = ", mostly for the skunks" if by_wins < self.cost / 2 else ""
        return (
            f"{self.cost:.3f}: {self.situation}, you {self.verb} {self.made.cards}"
            f" ({_worth(self.made)}); {self.best.cards} was better{why} ({_worth(self.best)})."
        )


def review(decisions: Iterable[Decision], seat: int) -> tuple[str, list[Slip]]:
    """A summary, and the costliest choices made in a seat, judged by what that player could see."""
    slips = []
    for decision in (decision for decision in decisions if decision.seat == seat):
        best, *_ = ranked = rank_choices(decision.obs)
        (made,) = (advice for advice in ranked if advice.choice == decision.choice)
        if (slip := Slip(decision, made, best)).cost >= NOTICEABLE:
            slips.append(slip)
    if not slips:
        return "The expert finds no fault with your choices.", []
    summary = (
        f"By the expert's count your choices cost {sum(it.cost for it in slips):.2f} match points,"
        " where a win is worth 1, a skunk 2 and a double skunk 3. The costliest:"
    )
    return summary, sorted(slips, key=lambda slip: -slip.cost)[:MISTAKES_SHOWN]


def _worth(advice: Advice) -> str:
    return f"{advice.match_points:+.3f} match points, wins {advice.win_probability:.1%}"
