"""Adds suits to cards that were typed as ranks alone, as in `hand=456J99`."""

import re
import warnings
from collections import Counter

from smallwits.core.errors import UserError
from smallwits.cribbage.rules.cards import JACK, RANKS, CardsText, card_name, parse_cards, spaced

ASSUMED = "Cards without suits get ones that add no flush and, if possible, no nobs."


def bare_ranks(cards: CardsText | None) -> list[int]:
    """The ranks, if the cards were typed without suits. Otherwise an empty list."""
    text = "" if cards is None else spaced(cards).upper().replace("10", "T")
    ranks = re.sub(r"\s", "", text)
    return [RANKS.index(rank) for rank in ranks] if set(ranks) <= set(RANKS) else []


def with_suits(cut: CardsText | None, *others: CardsText | None) -> list[str]:
    """Returns the cut and then each other group of cards, with any missing suits added."""
    groups = ["" if group is None else spaced(group) for group in (cut, *others)]
    taken = [card for g in groups if not bare_ranks(g) for card in parse_cards(g)]
    suited: list[str] = []
    for group in groups:
        ranks, start = bare_ranks(group), len(taken)
        for rank in ranks:
            starter = parse_cards(suited[0]) if suited else []
            taken.append(_plainest(rank, taken, starter))
        suited.append(" ".join(map(card_name, taken[start:])) if ranks else group)
    return suited


def warn_of_bare_ranks(*groups: CardsText | None) -> None:
    if any(map(bare_ranks, groups)):
        warnings.warn(ASSUMED, stacklevel=3)


def _plainest(rank: int, taken: list[int], starter: list[int]) -> int:
    """An unused card of that rank.

    It avoids a jack of the cut's suit if it can, then takes the least used suit, to avoid a flush.
    """
    free = [card for card in range(4 * rank, 4 * rank + 4) if card not in taken]
    if not free:
        raise UserError(f"there are over four of the rank {RANKS[rank]}; a deck has four")
    # A jack of the cut's suit scores 1 ("nobs"), so give jacks and the cut different suits.
    partners = starter or [card for card in taken if card // 4 == JACK]
    nobs = {card % 4 for card in partners} if rank == JACK or not starter else set()
    suits = Counter(card % 4 for card in taken)
    return min(free, key=lambda card: (card % 4 in nobs, suits[card % 4]))
