"""A batch of decisions: what the player at each table may know, as a row of whole numbers."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import kernel, nth
from smallwits.cribbage.rules.engine import Seen
from smallwits.cribbage.rules.pile import Pile

Sights: TypeAlias = NDArray[np.int64]
Choices: TypeAlias = NDArray[np.int64]
WIDTH = len(Seen._fields) + 1
HAND, SCORES = 0, slice(5, 7)
"""Columns, as `store` fills them."""


class Player(Protocol):
    def keeps(self, sights: Sights, /) -> Choices:
        """Four cards for each row, as a mask."""

    def cards(self, sights: Sights, /) -> Choices:
        """A legal card for each row."""


def sights_of(*seen: Seen) -> Sights:
    sights = np.empty((len(seen), WIDTH), np.int64)
    for row, one in enumerate(seen):
        store(sights, row, one)
    return sights


def without_scores(sights: Sights) -> Sights:
    level = sights.copy()
    level[:, SCORES] = 0
    return level


def cards_at(sights: Sights, places: Choices) -> Choices:
    """The card at each place of the hand, which is in rising order."""
    return np.array([nth(hand, place) for hand, place in zip(sights[:, HAND], places, strict=True)])


@kernel
def store(sights: Sights, row: int, seen: Seen) -> None:
    at = sights[row]
    at[0], at[1], at[2], at[3], at[4] = seen.hand, seen.kept, seen.thrown, seen.cut, seen.dealer
    at[5], at[6], at[7], at[8] = seen.score, seen.opponent_score, seen.pile.cards, seen.pile.total
    at[9], at[10], at[11] = seen.played, seen.opponent_played, seen.opponent_passed
    at[12] = seen.luck


@kernel
def seen_at(sights: Sights, row: int) -> Seen:
    at = sights[row]
    pile, dealer, passed = Pile(at[7], at[8]), at[4] != 0, at[11] != 0
    return Seen(
        at[0], at[1], at[2], at[3], dealer, at[5], at[6], pile, at[9], at[10], passed, at[12]
    )
