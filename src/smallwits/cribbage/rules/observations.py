"""What the deciding player may know, for one game or for a batch of games."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import NO_CARD, Cards, nth
from smallwits.cribbage.rules.compiled import dtype_of, kernel
from smallwits.cribbage.rules.pile import Pile


class Observation(NamedTuple):
    """A player's view of the game.

    Policies get this and never the full `State`, so they cannot see hidden cards.
    """

    hand: Cards
    kept: Cards
    thrown: Cards
    cut: int
    """NO_CARD until both players have thrown to the crib."""
    dealer: bool
    score: int
    opponent_score: int
    pile: Pile
    played: int
    """All the cards pegged in this deal, packed like `Pile.cards`."""
    opponent_played: Cards
    opponent_passed: bool
    """True if the opponent cannot lay another card until the count restarts from 0."""
    luck: int
    """Random bits for breaking ties. They are independent of the deck, so they reveal no card."""


OBSERVATION = dtype_of(Observation)
Observations: TypeAlias = NDArray[np.void]
"""A batch: a one-dimensional array with the dtype OBSERVATION."""
Choices: TypeAlias = NDArray[np.int64]


class BatchPlayer(Protocol):
    """Anything that can make decisions for a batch of games at once."""

    def keeps(self, observations: Observations, /) -> Choices:
        """The four cards to keep in each game, as a bit mask."""

    def cards(self, observations: Observations, /) -> Choices:
        """A legal card to peg in each game."""


def batch_of(*observations: Observation) -> Observations:
    return np.array(list(observations), OBSERVATION)


def without_scores(observations: Observations) -> Observations:
    level = observations.copy()
    level["score"] = level["opponent_score"] = 0
    return level


def cards_at(observations: Observations, places: Choices) -> Choices:
    """For each game, the card at index `places[game]` of the player's sorted hand."""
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
