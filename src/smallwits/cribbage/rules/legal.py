"""Typed decisions, checked against the rules."""

from smallwits.core.errors import UserError, one_of
from smallwits.cribbage.rules.cards import (
    Cards,
    Typed,
    card_name,
    mask_of,
    names,
    parse_exactly,
    show,
)
from smallwits.cribbage.rules.engine import Seen
from smallwits.cribbage.rules.pile import LIMIT, playable


def checked_keep(seen: Seen, cards: Typed) -> Cards:
    return _held(seen, parse_exactly(cards, 4, "a keep"))


def checked_throw(seen: Seen, cards: Typed) -> Cards:
    """The cards that it keeps."""
    return seen.hand & ~_held(seen, parse_exactly(cards, 2, "a throw"))


def checked_card(seen: Seen, card: Typed) -> int:
    (number,) = parse_exactly(card, 1, "a play")
    total = seen.pile.total
    if not playable(_held(seen, [number]), total):
        raise UserError(
            f"{card_name(number)} would take the count of {total} past {LIMIT};"
            f" play {one_of(names(playable(seen.hand, total)))}"
        )
    return number


def _held(seen: Seen, cards: list[int]) -> Cards:
    mask = mask_of(cards)
    if missing := mask & ~seen.hand:
        raise UserError(f"{show(missing)} is not in the hand; choose from {show(seen.hand)}")
    return mask
