"""A card is the number rank * 4 + suit, from 0 to 51. A set of cards is a bit mask."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from numba.cpython.unsafe.numbers import trailing_zeros

from smallwits.core.errors import UserError
from smallwits.cribbage.rules.compiled import kernel

RANKS, SUITS = "A23456789TJQK", "cdhs"
DECK, JACK, NO_CARD = 52, RANKS.index("J"), -1

Cards: TypeAlias = int
"""A set of cards: bit c is set if card c is in it."""
ALL_CARDS: Cards = (1 << DECK) - 1
Four: TypeAlias = tuple[int, int, int, int]
CardsText: TypeAlias = str | Iterable[str]
"""Cards as people type them: "5h 10d", "5HTD", "5♥, 10♦" or ["5h", "Td"]."""

SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", 2 * SUITS, "\N{VARIATION SELECTOR-16}\N{VARIATION SELECTOR-15}")


def parse_cards(cards: CardsText) -> list[int]:
    """The cards' numbers, in the order given. A repeated card is refused."""
    found = [_parse_card(word) for word in re.findall(r"(?:10|\S)\S?", spaced(cards))]
    for card in found:
        if found.count(card) > 1:
            raise UserError(f"{card_name(card)} is given twice; a deck has each card once")
    return found


def spaced(cards: CardsText) -> str:
    """The cards as one string, with suit symbols turned into letters and separators into spaces."""
    several = isinstance(cards, Iterable) and not isinstance(cards, str)
    text = " ".join(map(str, cards)) if several else str(cards)
    return re.sub(r"""[-\N{EN DASH},;/|+\[\]()'"]""", " ", text.translate(SYMBOLS))


def parse_exactly(cards: CardsText, count: int, what: str) -> list[int]:
    found = parse_cards(cards)
    if len(found) != count:
        wanted = "1 card" if count == 1 else f"{count} cards"
        raise UserError(f"{what} must be {wanted}, not {len(found)}")
    return found


def _parse_card(word: str) -> int:
    rank, suit = word[:-1].upper().replace("10", "T"), word[-1].lower()
    if rank not in tuple(RANKS) or suit not in SUITS:
        raise UserError(
            f"{word!r} is not a card; give a rank (A, 2-10, J, Q, K)"
            " and a suit (c, d, h, s), as in 5h"
        )
    return RANKS.index(rank) * 4 + SUITS.index(suit)


def card_name(card: int) -> str:
    return RANKS[card // 4] + SUITS[card % 4]


def names(cards: Cards) -> tuple[str, ...]:
    return tuple(card_name(card) for card in range(DECK) if cards >> card & 1)


def format_cards(cards: Cards) -> str:
    return " ".join(names(cards))


def mask_of(cards: Iterable[int]) -> Cards:
    return sum(1 << card for card in cards)


@kernel
def rank_of(card: int) -> int:
    return card >> 2


@kernel
def suit_of(card: int) -> int:
    return card & 3


@kernel
def card_of_rank(rank: int) -> int:
    """The club of that rank, for use where the suit does not matter."""
    return 4 * rank


@kernel
def pips(card: int) -> int:
    """What the card adds to the count: 1 for an ace, up to 10 for a ten or a face card."""
    return min(rank_of(card) + 1, 10)


@kernel
def lowest(cards: Cards) -> int:
    return trailing_zeros(cards)


@kernel
def rest(cards: Cards) -> Cards:
    """The set without its lowest card."""
    return cards & (cards - 1)


@kernel
def size(cards: Cards) -> int:
    count = 0
    while cards:
        cards, count = rest(cards), count + 1
    return count


@kernel
def nth(cards: Cards, index: int) -> int:
    for _ in range(index):
        cards = rest(cards)
    return lowest(cards)


@kernel
def of_rank(cards: Cards, rank: int) -> Cards:
    return cards & (0b1111 << 4 * rank)


@kernel
def of_suit(cards: Cards, suit: int) -> Cards:
    return cards & (0x1111111111111 << suit)


@kernel
def four(cards: Cards) -> Four:
    return nth(cards, 0), nth(cards, 1), nth(cards, 2), nth(cards, 3)
