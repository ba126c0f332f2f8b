"""Builds games in a given state, for tests."""

from smallwits.cribbage.play.session import Session
from smallwits.cribbage.rules.cards import mask_of, parse_cards
from smallwits.cribbage.rules.simulate import keys_for

DEALER, PONE = 0, 1


def after_the_throw(pone, dealer, cut, pone_score=0, dealer_score=0):
    """Each hand is six cards, of which the first four are kept."""
    session = Session(keys_for(0))
    session.deal()
    session.state.hand[:] = [mask_of(parse_cards(hand)) for hand in (dealer, pone)]
    session.state.score[:] = dealer_score, pone_score
    (session.state.cut,) = parse_cards(cut)
    for hand in (pone, dealer):
        session.throw(hand.split()[4:])
    return session


def play(session, cards):
    for card in cards.split():
        session.peg(card)
    return session
