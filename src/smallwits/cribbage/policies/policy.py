"""Policies, and what they are shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from smallwits.core.agent import BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.cribbage.policies.strategies import Strategy, heuristic
from smallwits.cribbage.rules.cards import NO_CARD, Cards, Typed, card_name, names
from smallwits.cribbage.rules.legal import checked_card, checked_keep
from smallwits.cribbage.rules.observations import (
    Choices,
    Observation,
    Observations,
    Player,
    batch_of,
    observation_at,
)
from smallwits.cribbage.rules.pile import playable, unpack


class Cribbage(BaseGame):
    """Two players, six cards, to 121. With chance and hidden cards, it is not a `Game`."""


@dataclass(frozen=True)
class View:
    """What the player to decide knows. Cards are names, such as "5h" and "Td"."""

    hand: tuple[str, ...]
    legal: tuple[str, ...]
    """The cards of the hand that fit under 31."""
    thrown: tuple[str, ...]
    cut: str | None
    """None until both have thrown."""
    dealer: bool
    score: int
    opponent_score: int
    pile: tuple[str, ...]
    """The cards of this count, in playing order."""
    count: int
    played: tuple[str, ...]
    """Both players' cards in this deal, in playing order."""
    opponent_played: tuple[str, ...]
    """Sorted by rank, like the hand, and not in playing order."""
    seen: Observation = field(repr=False)
    """The same, as compiled rules read it."""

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
    """As the engine takes it: the cards kept, or the card laid."""
    cards: str
    """The two to throw, or the one to lay."""
    match_points: float
    win_probability: float


class Policy(BaseAgent, ABC):
    """A keep rule and a peg rule. The other methods are optional, and say what more it can do."""

    game: Cribbage = Cribbage()

    @abstractmethod
    def keep(self, view: View) -> Typed:
        """Four of the six cards in `view.hand`."""

    @abstractmethod
    def peg(self, view: View) -> str:
        """One card of `view.legal`, which is never empty: the engine says go for you."""

    def batched(self) -> Player | None:
        """The same policy for many games at once, if it can play so."""
        return None

    def without_network(self) -> "Policy | None":
        """The same rules with no network, if a network only adds to them."""
        return None

    def advise(self, obs: Observation) -> list[Advice] | None:
        """Every legal choice, if it can value them in match points."""
        return None

    def crib_and_pegging(self, dealt: Cards, kept: Cards, dealer: bool) -> tuple[float, float]:
        """The crib's mean points, and our pegging less theirs. By default, the heuristic's."""
        return heuristic().crib_and_pegging(dealt, kept, dealer)


class BatchPolicy(Policy):
    """One that decides for many games at once, as a Player."""

    @abstractmethod
    def keeps(self, observations: Observations) -> Choices: ...

    @abstractmethod
    def cards(self, observations: Observations) -> Choices: ...

    def batched(self) -> Player:
        return self

    def keep(self, view: View) -> tuple[str, ...]:
        return names(int(self.keeps(batch_of(view.seen))[0]))

    def peg(self, view: View) -> str:
        return card_name(int(self.cards(batch_of(view.seen))[0]))


class Team(BatchPolicy):
    """One player's keeps and another's cards."""

    def __init__(self, keeper: Player, pegger: Player) -> None:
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
    """Any policy as a Player. Its answers are checked before the engine gets them."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def keeps(self, observations: Observations) -> Choices:
        return np.array(
            [self.ask(observation_at(observations, row)) for row in range(len(observations))]
        )

    cards = keeps

    def ask(self, obs: Observation) -> int:
        name, check = ("keep", checked_keep) if obs.cut == NO_CARD else ("peg", checked_card)
        answer = getattr(self.policy, name)(View.of(obs))
        try:
            return check(obs, answer)
        except UserError as error:
            who = f"{type(self.policy).__name__}.{name}"
            raise UserError(f"{who} gave {answer!r}: {error}") from None


def checked_policy(given: object) -> Policy:
    if not isinstance(given, Policy):
        raise UserError(f"{given!s:.40} is no cribbage Policy; use load_agent, or subclass Policy")
    return given
