"""The public scoring functions, which take cards as people type them."""

from smallwits.core.errors import UserError
from smallwits.cribbage.rules.cards import (
    NO_CARD,
    CardsText,
    card_name,
    mask_of,
    parse_cards,
    parse_exactly,
    spaced,
)
from smallwits.cribbage.rules.pile import EMPTY, LIMIT, Peg, lay, peg_points
from smallwits.cribbage.rules.ranks import warn_of_bare_ranks, with_suits
from smallwits.cribbage.rules.show import Show, show_items


def hand_items(hand: CardsText, cut: str | None, crib: bool) -> Show:
    cards = parse_exactly(hand, 4, "a hand to score")
    starter = NO_CARD if cut is None else parse_exactly(cut, 1, "the cut")[0]
    if starter in cards:
        raise UserError(
            f"{card_name(starter)} is given twice, in the hand and as the cut; change one"
        )
    return show_items(mask_of(cards), starter, bool(crib))


def score_hand(hand: CardsText, cut: str | None = None, crib: bool = False) -> int:
    """The points for four cards and the cut in the show, as a hand or as a crib."""
    if isinstance(crib, str):
        raise UserError(f"crib={crib!r} is text; give True or False")
    warn_of_bare_ranks(hand := spaced(hand), cut)
    starter, hand = with_suits(cut, hand)
    return sum(hand_items(hand, None if cut is None else starter, crib))


def score_play(cards: CardsText) -> int:
    """The pegging points for the last of these cards, laid in order from a count of 0.

    The point for a go is not included.
    """
    played, pile = parse_cards(with_suits(None, cards)[1]), EMPTY
    if not 1 <= len(played) <= 8:
        raise UserError(f"a count must be 1 to 8 cards, not {len(played)}")
    for card in played:
        pile = lay(pile, card)
    if pile.total > LIMIT:
        raise UserError(f"those cards count {pile.total}; give one count, which stops at {LIMIT}")
    return peg_points(pile)


def itemised(items: Show | Peg) -> str:
    """Lists the items that scored, as in "fifteens 4, pairs 2"."""
    named = items._asdict().items()
    return ", ".join(f"{name.replace('_', '-')} {n}" for name, n in named if n) or "nothing"
