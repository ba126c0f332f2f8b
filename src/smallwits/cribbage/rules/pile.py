"""The pile is the cards laid since the count was last 0. This module scores a card laid on it."""

from typing import NamedTuple

from smallwits.cribbage.rules.cards import Cards, pips, rank_of
from smallwits.cribbage.rules.compiled import kernel

LIMIT = 31
CARD_BITS = 6
CARD_MASK = 2**CARD_BITS - 1


class Pile(NamedTuple):
    cards: int
    """The cards packed into one integer, CARD_BITS each, with the latest in the lowest bits.

    A card is stored as its number plus one, so that 0 means an empty pile.
    """
    total: int


EMPTY = Pile(0, 0)


class Peg(NamedTuple):
    fifteen: int
    thirty_one: int
    pairs: int
    run: int


def unpack(cards: int) -> list[int]:
    """The list of cards in a packed integer, in playing order."""
    return [*unpack(cards >> CARD_BITS), (cards & CARD_MASK) - 1] if cards else []


@kernel
def pack(cards: int, card: int) -> int:
    return cards << CARD_BITS | card + 1


@kernel
def card_from_end(cards: int, later: int) -> int:
    """The card that was laid `later` cards before the latest one, in a packed integer."""
    return (cards >> CARD_BITS * later & CARD_MASK) - 1


@kernel
def lay(pile: Pile, card: int) -> Pile:
    return Pile(pack(pile.cards, card), pile.total + pips(card))


@kernel
def playable(cards: Cards, total: int) -> Cards:
    room = LIMIT - total
    return cards if room >= 10 else cards & ((1 << 4 * room) - 1)


@kernel
def peg_items(pile: Pile) -> Peg:
    """The points for the pile's latest card, by kind. The point for a go is not included."""
    cards, last = pile.cards, rank_of(card_from_end(pile.cards, 0))
    alike = 0
    while cards and rank_of(card_from_end(cards, 0)) == last:
        cards, alike = cards >> CARD_BITS, alike + 1

    cards, ranks, low, high, length, run = pile.cards, 0, last, last, 0, 0
    while cards:
        rank = rank_of(card_from_end(cards, 0))
        if ranks >> rank & 1:
            break
        ranks, low, high = ranks | 1 << rank, min(low, rank), max(high, rank)
        cards, length = cards >> CARD_BITS, length + 1
        if length >= 3 and high - low + 1 == length:
            run = length
    return Peg(2 * (pile.total == 15), 2 * (pile.total == LIMIT), alike * (alike - 1), run)


@kernel
def peg_points(pile: Pile) -> int:
    items = peg_items(pile)
    return items.fifteen + items.thirty_one + items.pairs + items.run
