"""What happened, in words, for the person in one seat."""

from smallwits.cribbage.play.session import Happening, Session
from smallwits.cribbage.rules.cards import card_name, show
from smallwits.cribbage.rules.engine import Event, match_points
from smallwits.cribbage.rules.pile import Pile, peg_items, unpack
from smallwits.cribbage.rules.scoring import itemised
from smallwits.cribbage.rules.show import show_items


def narrate(session: Session, person: int) -> list[str]:
    """This deal so far, a line per event. It names no card before the rules reveal it."""
    if session.throwing:
        return []
    cut = int(session.table.cut)
    return [f"The cut is {card_name(cut)}.", *(_line(e, person, cut) for e in session.events())]


def ending(session: Session, person: int) -> str:
    worth = match_points(session.table) * (1 - 2 * person)
    low, high = sorted(session.table.score.tolist())
    skunk = {1: "", 2: ", a skunk", 3: ", a double skunk"}[abs(worth)]
    return f"{'You win' if worth > 0 else 'The agent wins'}, {high} to {low}{skunk}."


def _line(event: Happening, person: int, cut: int) -> str:
    who, s, whose = (
        ("You", "", "Your") if event.seat == person else ("The agent", "s", "The agent's")
    )
    match event.kind:
        case Event.HEELS:
            return f"{who} score{s} 2 for heels."
        case Event.SAID_GO:
            return f"{who} say{s} go."
        case Event.LAST_CARD:
            return f"{who} score{s} 1 for the last card."
        case Event.CARD:
            items = itemised(peg_items(Pile(event.cards, event.total)))
            scored = f" Scores {event.points}: {items}." if event.points else ""
            return (
                f"{who} play{s} {card_name(unpack(event.cards)[-1])}, count {event.total}.{scored}"
            )
        case Event.HAND | Event.CRIB:
            items = itemised(show_items(event.cards, cut, event.kind is Event.CRIB))
            what = f"{whose} {event.kind.name.lower()}"
            return f"{what}, {show(event.cards)}, scores {event.points}: {items}."
