"""The `Policy` interface for cribbage agents, and the `View` that a policy decides from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from smallwits.core.agent import BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.cribbage.policies.strategies import Strategy, heuristic
from smallwits.cribbage.rules.cards import NO_CARD, Cards, CardsText, card_name, names
from smallwits.cribbage.rules.legal import checked_card, checked_keep
from smallwits.cribbage.rules.observations import (
    BatchPlayer,
    Choices,
    Observation,
    Observations,
    batch_of,
    observation_at,
)
from smallwits.cribbage.rules.pile import playable, unpack


class Cribbage(BaseGame):
    """Two-player, six-card cribbage to 121.

    It has chance and hidden cards, so it is not a `Game`.
    """


@dataclass(frozen=True)
class View:
    """Everything that the deciding player may know. Cards are names, such as "5h" and "Td"."""

    hand: tuple[str, ...]
    legal: tuple[str, ...]
    """The cards in the hand that would not take the count past 31."""
    thrown: tuple[str, ...]
    cut: str | None
    """None until both players have thrown to the crib."""
    dealer: bool
    score: int
    opponent_score: int
    pile: tuple[str, ...]
    """The cards laid since the count last restarted from 0, in playing order."""
    count: int
    played: tuple[str, ...]
    """Both players' cards in this deal, in playing order."""
    opponent_played: tuple[str, ...]
    """The opponent's cards in this deal, sorted by rank and not in playing order."""
    seen: Observation = field(repr=False)
    """The same information as bit masks, for compiled code."""

    @property
    def own_played(self) -> tuple[str, ...]:
        """The player's own cards in this deal, in playing order."""
        return tuple(card for card in self.played if card not in self.opponent_played)

    @classmethod
    def of(cls, seen: Observation) -> Self:
        return cls(
            hand=names(seen.hand),
            legal=names(playable(seen.hand, seen.pile.total)),
            thrown=names(seen.thrown),
            cut=None if seen.cut == NO_CARD else card_name(seen.cut),
            dealer=seen.dealer,
            score=seen.score,
            opponent_score=seen.opponent_score,
            pile=tuple(map(card_name, unpack(seen.pile.cards))),
            count=seen.pile.total,
            played=tuple(map(card_name, unpack(seen.played))),
            opponent_played=names(seen.opponent_played),
            seen=seen,
        )


class Advice(NamedTuple):
    choice: int
    """The choice in the engine's form: a bit mask of the cards kept, or the card's number."""
    cards: str
    """The names of the two cards to throw, or of the card to peg."""
    match_points: float
    win_probability: float


class Policy(BaseAgent, ABC):
    """A cribbage agent. A subclass must define `keep` and `peg`; the other methods are optional."""

    game: Cribbage = Cribbage()

    @abstractmethod
    def keep(self, view: View) -> CardsText:
        """Returns the four cards to keep, out of the six in `view.hand`."""

    @abstractmethod
    def peg(self, view: View) -> str:
        """Returns one card of `view.legal`.

        That is never empty, because the engine says go for you.
        """

    def batched(self) -> BatchPlayer | None:
        """A version that decides for many games at once, or None if there is none."""
        return None

    def advise(self, obs: Observation) -> list[Advice] | None:
        """The value of every legal choice, or None if the policy cannot estimate match points."""
        return None

    def crib_and_pegging(self, dealt: Cards, kept: Cards, dealer: bool) -> tuple[float, float]:
        """Estimates the crib's points, and our pegging points less the opponent's, for `kept`.

        The default is the heuristic agent's estimate.
        """
        return heuristic().crib_and_pegging(dealt, kept, dealer)


class BatchPolicy(Policy):
    """A policy that decides for many games at once, by implementing `BatchPlayer`."""

    @abstractmethod
    def keeps(self, observations: Observations) -> Choices: ...

    @abstractmethod
    def cards(self, observations: Observations) -> Choices: ...

    def batched(self) -> BatchPlayer:
        return self

    def keep(self, view: View) -> tuple[str, ...]:
        return names(int(self.keeps(batch_of(view.seen))[0]))

    def peg(self, view: View) -> str:
        return card_name(int(self.cards(batch_of(view.seen))[0]))


class Team(BatchPolicy):
    """A policy in which `keeper` picks the four cards to keep, and `pegger` the cards to peg."""

    def __init__(self, keeper: BatchPlayer, pegger: BatchPlayer) -> None:
        self.keeper, self.pegger = keeper, pegger

    def keeps(self, observations: Observations) -> Choices:
        return self.keeper.keeps(observations)

    def cards(self, observations: Observations) -> Choices:
        return self.pegger.cards(observations)


class RulePolicy(Team):
    def __init__(self, strategy: Strategy) -> None:
        super().__init__(strategy, strategy)
        self.strategy = strategy

    def crib_and_pegging(self, dealt: Cards, kept: Cards, dealer: bool) -> tuple[float, float]:
        return self.strategy.crib_and_pegging(dealt, kept, dealer)


class OneByOne:
    """Adapts any policy to `BatchPlayer` by asking it about one game at a time.

    Each answer is checked for legality before the engine gets it.
    """

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def keeps(self, observations: Observations) -> Choices:
        return np.array(
            [self.ask(observation_at(observations, row)) for row in range(len(observations))]
        )

    cards = keeps

    def ask(self, obs: Observation) -> int:
        is_keep, view = obs.cut == NO_CARD, View.of(obs)
        answer = self.policy.keep(view) if is_keep else self.policy.peg(view)
        try:
            return checked_keep(obs, answer) if is_keep else checked_card(obs, answer)
        except UserError as error:
            who = f"{type(self.policy).__name__}.{'keep' if is_keep else 'peg'}"
            raise UserError(f"{who} gave {answer!r}: {error}") from None


def checked_policy(given: object) -> Policy:
    if not isinstance(given, Policy):
        raise UserError(
            f"{given!s:.40} is not a cribbage Policy; use load_agent, or subclass Policy"
        )
    return given
