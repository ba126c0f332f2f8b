"""Builds an `Observation` from the cards that a person types for `analyze`."""

from smallwits.core.errors import UserError
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import (
    DECK,
    CardsText,
    card_name,
    mask_of,
    parse_cards,
    parse_exactly,
)
from smallwits.cribbage.rules.engine import PEGGING, State
from smallwits.cribbage.rules.legal import checked_card
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.ranks import bare_ranks, with_suits


def suited(
    hand: str, cut: str | None, played: str | None, thrown: str | None
) -> tuple[str, str | None, str | None, str | None]:
    """Returns the four arguments, with suits added to any that were given as ranks alone."""
    held, laid = (
        bare_ranks(c) or [card // 4 for card in parse_cards(c or "")] for c in (hand, played)
    )
    if (bare_ranks(hand) or bare_ranks(played)) and set(held) & set(laid):
        raise UserError("without suits, a played card could be either player's; give the suits")
    starter, hand, so_far, crib = with_suits(cut, hand, played, thrown)
    return hand, cut and starter, played and so_far, thrown and crib


def throwing(hand: CardsText, dealer: bool) -> Observation:
    state = State.zeros()
    engine.deal(state, int(not dealer), mask_of(parse_exactly(hand, 6, "a hand to throw from")))
    state.turn = int(not dealer)
    return engine.observe(state)


def pegging(hand: str, dealer: bool, cut: str, played: str, thrown: str | None) -> Observation:
    """The observation of a player about to peg.

    `hand` is the four cards that they kept, and `played` is both players' cards so far, in order.
    """
    kept, laid = parse_exactly(hand, 4, "the hand that you kept"), parse_cards(played)
    crib = [] if thrown is None else parse_exactly(thrown, 2, "a throw")
    (starter,) = parse_exactly(cut, 1, "the cut")
    theirs = [card for card in laid if card not in kept]
    known = parse_cards(map(card_name, [*kept, *crib, starter, *theirs]))
    if len(theirs) > 4:
        raise UserError(f"the opponent has four cards, not {len(theirs)}; check hand= and played=")
    if set(kept) <= set(laid):
        raise UserError("you have played all four cards; leave the last out of played=")

    # The engine needs the opponent's unplayed cards. Use the highest cards left in the deck, which
    # are consistent with any go that the opponent said.
    highest = [card for card in reversed(range(DECK)) if card not in known]
    state, seat = State.zeros(), int(not dealer)
    state.kept[[seat, 1 - seat]] = mask_of(kept), mask_of([*theirs, *highest][:4])
    state.hand[:], state.thrown[seat], state.cut = state.kept, mask_of(crib), starter
    state.phase, state.turn = PEGGING, 1
    for card in laid:
        if (card in kept) != (state.turn == seat):
            whose = "yours" if state.turn == seat else "the opponent's"
            raise UserError(
                f"{card_name(card)} is out of turn, since the next card is {whose};"
                " check dealer= and the order in played="
            )
        engine.peg(state, checked_card(engine.observe(state), card_name(card)))
    if state.turn != seat:
        raise UserError("it is the opponent's turn; add its card to played=, or check dealer=")
    return engine.observe(state)
