"""Hints and reviews: the expert's evaluation of a person's choices."""

from collections.abc import Iterable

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
        " if you both play on as the expert would."
    )


def review(decisions: Iterable[Decision], seat: int) -> list[str]:
    """Lists the costliest choices made in a seat, judged only by what that player could see."""
    mistakes = []
    for decision in (decision for decision in decisions if decision.seat == seat):
        best, *_ = ranked = rank_choices(decision.obs)
        (made,) = (advice for advice in ranked if advice.choice == decision.choice)
        if (cost := best.match_points - made.match_points) >= NOTICEABLE:
            mistakes.append((cost, _describe(decision, made, best)))
    if not mistakes:
        return ["The expert finds no fault with your choices."]
    total = sum(cost for cost, _ in mistakes)
    worst = sorted(mistakes, key=lambda mistake: -mistake[0])[:MISTAKES_SHOWN]
    return [
        f"By the expert's count your choices cost {total:.2f} match points, where a win is worth 1,"
        " a skunk 2 and a double skunk 3. The costliest:",
        *(f"{cost:.3f}: {text}" for cost, text in worst),
    ]


def _describe(decision: Decision, made: Advice, best: Advice) -> str:
    obs = decision.obs
    pile = " ".join(map(card_name, unpack(obs.pile.cards)))
    when, verb = (
        (f"for {'your' if obs.dealer else 'its'} crib", "threw")
        if obs.cut == NO_CARD
        else (f"after {pile}, count {obs.pile.total}" if pile else "on the lead", "played")
    )
    # Turning a loss into a win gains 2 match points. Any remaining gap comes from skunks.
    by_wins = 2 * (best.win_probability - made.win_probability)
    why = ", mostly for the skunks" if by_wins < (best.match_points - made.match_points) / 2 else ""
    return (
        f"deal {decision.deal}, {obs.score} to {obs.opponent_score},"
        f" holding {format_cards(obs.hand)} {when}, you {verb} {made.cards} ({_worth(made)});"
        f" {best.cards} was better{why} ({_worth(best)})."
    )


def _worth(advice: Advice) -> str:
    return f"{advice.match_points:+.3f} match points, wins {advice.win_probability:.1%}"
