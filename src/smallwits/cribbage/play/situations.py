"""A decision as a person describes it."""

from smallwits.core.errors import UserError
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import (
    DECK,
    Typed,
    card_name,
    mask_of,
    parse_cards,
    parse_exactly,
)
from smallwits.cribbage.rules.engine import PEGGING, Seen
from smallwits.cribbage.rules.legal import checked_card


def throwing(hand: Typed, dealer: bool) -> Seen:
    table = engine.new_table()
    engine.start_game(table, 0, 0)
    engine.deal(table, int(not dealer), mask_of(parse_exactly(hand, 6, "a hand to throw from")))
    table.turn = int(not dealer)
    return engine.look(table)


def pegging(hand: str, dealer: bool, cut: str, played: str, thrown: str | None) -> Seen:
    """`hand` is the four cards kept, and `played` both players' cards so far, in order."""
    kept, laid = parse_exactly(hand, 4, "the hand that you kept"), parse_cards(played)
    crib = [] if thrown is None else parse_exactly(thrown, 2, "a throw")
    (starter,) = parse_exactly(cut, 1, "the cut")
    theirs = [card for card in laid if card not in kept]
    known = parse_cards(map(card_name, [*kept, *crib, starter, *theirs]))
    if len(theirs) > 4:
        raise UserError(f"the opponent has four cards, not {len(theirs)}; check hand= and played=")
    if set(kept) <= set(laid):
        raise UserError("you have played all four cards; leave the last out of played=")

    # Any cards will do for the rest of theirs, if they are high enough to explain every go.
    highest = [card for card in reversed(range(DECK)) if card not in known]
    table, seat = engine.new_table(), int(not dealer)
    table.kept[[seat, 1 - seat]] = mask_of(kept), mask_of([*theirs, *highest][:4])
    table.hand[:], table.thrown[seat], table.cut = table.kept, mask_of(crib), starter
    table.phase, table.turn = PEGGING, 1
    for card in laid:
        if (card in kept) != (table.turn == seat):
            whose = "yours" if table.turn == seat else "the opponent's"
            raise UserError(
                f"{card_name(card)} is out of turn, since the next card is {whose};"
                " check dealer= and the order in played="
            )
        engine.peg(table, checked_card(engine.look(table), card_name(card)))
    if table.turn != seat:
        raise UserError("it is the opponent's turn; add its card to played=, or check dealer=")
    return engine.look(table)
