"""The expert's view of a person's choices."""

from collections.abc import Iterable
from typing import NamedTuple

from smallwits.cribbage.expert.book import shipped_book
from smallwits.cribbage.expert.player import Expert
from smallwits.cribbage.play import situations
from smallwits.cribbage.play.session import Decision
from smallwits.cribbage.policies.keep_rules import kept_by
from smallwits.cribbage.rules.cards import NO_CARD, card_name, nth, show, size
from smallwits.cribbage.rules.engine import Seen
from smallwits.cribbage.rules.observations import sights_of
from smallwits.cribbage.rules.pile import playable

NOTICEABLE = 0.005
"""In match points. The expert's own estimates are no finer."""
SLIPS_SHOWN = 5


class Advice(NamedTuple):
    choice: int
    """As the engine takes it: the cards kept, or the card laid."""
    cards: str
    """The two to throw, or the one to lay."""
    match_points: float
    win_chance: float


def rank_choices(seen: Seen, agent: object = None) -> list[Advice]:
    """The best first, by the agent if it is an expert, and else by `expert`."""
    expert = agent if isinstance(agent, Expert) else Expert(shipped_book("sound"))
    if seen.cut == NO_CARD:
        worths = expert.keep_worths(sights_of(seen))[0]
        choices = [kept_by(seen.hand, throw) for throw in range(len(worths))]
        names = [show(seen.hand & ~kept) for kept in choices]
    else:
        worths = expert.card_worths(sights_of(seen), exact=True)[0]
        legal = playable(seen.hand, seen.pile.total)
        choices = [nth(legal, place) for place in range(size(legal))]
        names = [card_name(card) for card in choices]
    ranked = map(Advice, choices, names, worths.real.tolist(), worths.imag.tolist())
    return sorted(ranked, key=lambda advice: -advice.match_points)


def warm_up() -> None:
    """Compiles or loads the expert, so that any wait comes before a game and not in it."""
    rank_choices(situations.throwing("Ac 2c 3c 4c 5c 6c", dealer=False))
    rank_choices(situations.pegging("Ac 2c 3c 4c", False, "5c", "Ac Kd 2c Qd", None))


def hint(seen: Seen) -> str:
    best = rank_choices(seen)[0]
    verb = "throw" if seen.cut == NO_CARD else "play"
    return f"Hint: {verb} {best.cards}. You then win {best.win_chance:.0%} of the time."


def review(decisions: Iterable[Decision], seat: int) -> list[str]:
    """Where this seat's choices cost most, judged by what it could see at the time."""
    slips = []
    for decision in (decision for decision in decisions if decision.seat == seat):
        best, *_ = ranked = rank_choices(decision.seen)
        (made,) = (advice for advice in ranked if advice.choice == decision.choice)
        if (cost := best.match_points - made.match_points) >= NOTICEABLE:
            slips.append((cost, _slip(decision, made, best)))
    if not slips:
        return ["The expert finds no fault with your choices."]
    total = sum(cost for cost, _ in slips)
    worst = sorted(slips, key=lambda slip: -slip[0])[:SLIPS_SHOWN]
    return [
        f"By the expert's count your choices cost {total:.2f} match points. The costliest:",
        *(f"{cost:.3f}: {text}" for cost, text in worst),
    ]


def _slip(decision: Decision, made: Advice, best: Advice) -> str:
    seen = decision.seen
    when, verb = (
        (f"for {'your' if seen.dealer else 'its'} crib", "threw")
        if seen.cut == NO_CARD
        else (f"at a count of {seen.pile.total}", "played")
    )
    return (
        f"deal {decision.deal}, {seen.score} to {seen.opponent_score}, holding {show(seen.hand)}"
        f" {when}, you {verb} {made.cards} (wins {made.win_chance:.1%});"
        f" {best.cards} was better ({best.win_chance:.1%})."
    )
