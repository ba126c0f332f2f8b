"""Parses the cards that a person or a policy chose, and refuses an illegal choice."""

from smallwits.core.errors import UserError, one_of
from smallwits.cribbage.rules.cards import (
    Cards,
    CardsText,
    card_name,
    format_cards,
    mask_of,
    names,
    parse_exactly,
)
from smallwits.cribbage.rules.observations import Observation
from smallwits.cribbage.rules.pile import LIMIT, playable


def checked_keep(obs: Observation, cards: CardsText) -> Cards:
    return _held(obs, parse_exactly(cards, 4, "a keep"))


def checked_throw(obs: Observation, cards: CardsText) -> Cards:
    """Checks the two cards to throw, and returns the four that are kept."""
    return obs.hand & ~_held(obs, parse_exactly(cards, 2, "a throw"))


def checked_card(obs: Observation, card: CardsText) -> int:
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
        raise UserError(
            f"{format_cards(missing)} is not in the hand; choose from {format_cards(obs.hand)}"
        )
    return mask
