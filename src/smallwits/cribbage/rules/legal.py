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
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.pile import LIMIT, playable


def checked_keep(obs: Observation, cards: Typed) -> Cards:
    return _held(obs, parse_exactly(cards, 4, "a keep"))


def checked_throw(obs: Observation, cards: Typed) -> Cards:
    """The cards that it keeps."""
    return obs.hand & ~_held(obs, parse_exactly(cards, 2, "a throw"))


def checked_card(obs: Observation, card: Typed) -> int:
    (number,) = parse_exactly(card, 1, "a play")
    total = obs.pile.total
    if not playable(_held(obs, [number]), total):
        raise UserError(
            f"{card_name(number)} would take the count of {total} past {LIMIT};"
            f" play {one_of(names(playable(obs.hand, total)))}"
        )
    return number


def _held(obs: Observation, cards: list[int]) -> Cards:
    mask = mask_of(cards)
    if missing := mask & ~obs.hand:
        raise UserError(f"{show(missing)} is not in the hand; choose from {show(obs.hand)}")
    return mask
