"""Describes the events of a deal in words, from the human player's point of view."""

from smallwits.cribbage.play.session import Session
from smallwits.cribbage.rules.cards import card_name, format_cards
from smallwits.cribbage.rules.engine import match_points
from smallwits.cribbage.rules.events import Event, EventKind
from smallwits.cribbage.rules.pile import Pile, peg_items, unpack
from smallwits.cribbage.rules.scoring import itemised
from smallwits.cribbage.rules.show import show_items

CARDS_PEGGED = 8


def narrate(session: Session, person: int) -> list[str]:
    """A line for each event of the deal so far. No card is named before the rules reveal it."""
    if session.throwing:
        return []
    cut, played, lines = int(session.state.cut), 0, []
    for event in session.events():
        played += event.kind is EventKind.CARD
        lines.append(_line(event, person, cut, played == CARDS_PEGGED))
    return [f"The cut is {card_name(cut)}.", *lines]


def ending(session: Session, person: int) -> str:
    won = match_points(session.state) * (1 - 2 * person)
    low, high = sorted(map(session.score, range(2)))
    skunk = {1: "", 2: ", a skunk", 3: ", a double skunk"}[abs(won)]
    return f"{'You win' if won > 0 else 'The agent wins'}, {high} to {low}{skunk}."


def _line(event: Event, person: int, cut: int, all_played: bool) -> str:
    who, s, whose = (
        ("You", "", "Your") if event.seat == person else ("The agent", "s", "The agent's")
    )
    match event.kind:
        case EventKind.HEELS:
            return f"{who} score{s} 2 for heels."
        case EventKind.SAID_GO:
            return f"{who} say{s} go."
        case EventKind.LAST_CARD:
            return f"{who} score{s} 1 for the {'last card' if all_played else 'go'}."
        case EventKind.CARD:
            items = itemised(peg_items(Pile(event.cards, event.total)))
            scored = f" Scores {event.points}: {items}." if event.points else ""
            return (
                f"{who} play{s} {card_name(unpack(event.cards)[-1])}, count {event.total}.{scored}"
            )
        case EventKind.HAND | EventKind.CRIB:
            items = itemised(show_items(event.cards, cut, event.kind is EventKind.CRIB))
            what = f"{whose} {event.kind.name.lower()}"
            return f"{what}, {format_cards(event.cards)}, scores {event.points}: {items}."
