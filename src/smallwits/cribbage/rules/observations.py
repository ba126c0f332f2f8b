"""What the player to decide may know: of one game, or of a batch of games."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import NO_CARD, Cards, nth
from smallwits.cribbage.rules.compiled import dtype_of, kernel
from smallwits.cribbage.rules.pile import Pile


class Observation(NamedTuple):
    """A policy gets this, and never the state."""

    hand: Cards
    kept: Cards
    thrown: Cards
    cut: int
    """NO_CARD until both have thrown."""
    dealer: bool
    score: int
    opponent_score: int
    pile: Pile
    played: int
    """This deal's cards so far, packed like a pile."""
    opponent_played: Cards
    opponent_passed: bool
    """The opponent can add nothing to this count."""
    luck: int
    """Random bits to break ties with, from a stream that has nothing to do with the deck."""


OBSERVATION = dtype_of(Observation)
Observations: TypeAlias = NDArray[np.void]
"""[rows] of OBSERVATION."""
Choices: TypeAlias = NDArray[np.int64]


class Player(Protocol):
    def keeps(self, observations: Observations, /) -> Choices:
        """Four cards for each row, as a mask."""

    def cards(self, observations: Observations, /) -> Choices:
        """A legal card for each row."""


def batch_of(*observations: Observation) -> Observations:
    return np.array(list(observations), OBSERVATION)


def without_scores(observations: Observations) -> Observations:
    level = observations.copy()
    level["score"] = level["opponent_score"] = 0
    return level


def cards_at(observations: Observations, places: Choices) -> Choices:
    """The card at each place of the hand, which is in rising order."""
    hands = observations["hand"]
    return np.array([nth(hand, place) for hand, place in zip(hands, places, strict=True)])


@kernel
def own_cards_and_cut(obs: Observation) -> Cards:
    """The cards that the opponent cannot have been dealt."""
    return obs.kept | obs.thrown | (0 if obs.cut == NO_CARD else 1 << obs.cut)


@kernel
def store(observations: Observations, index: int, obs: Observation) -> None:
    row = observations[index]
    row.hand, row.kept, row.thrown, row.cut = obs.hand, obs.kept, obs.thrown, obs.cut
    row.dealer, row.score, row.opponent_score = obs.dealer, obs.score, obs.opponent_score
    row.pile.cards, row.pile.total, row.played = obs.pile.cards, obs.pile.total, obs.played
    row.opponent_played, row.opponent_passed = obs.opponent_played, obs.opponent_passed
    row.luck = obs.luck


@kernel
def observation_at(observations: Observations, index: int) -> Observation:
    row = observations[index]
    return Observation(
        hand=row.hand,
        kept=row.kept,
        thrown=row.thrown,
        cut=row.cut,
        dealer=row.dealer,
        score=row.score,
        opponent_score=row.opponent_score,
        pile=Pile(row.pile.cards, row.pile.total),
        played=row.played,
        opponent_played=row.opponent_played,
        opponent_passed=row.opponent_passed,
        luck=row.luck,
    )
