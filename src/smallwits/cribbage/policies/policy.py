"""Policies, and what they are shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from smallwits.core.agent import BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.cribbage.policies.strategies import Strategy
from smallwits.cribbage.rules.cards import NO_CARD, Typed, card_name, names
from smallwits.cribbage.rules.engine import Seen
from smallwits.cribbage.rules.legal import checked_card, checked_keep
from smallwits.cribbage.rules.observations import Choices, Player, Sights, seen_at, sights_of
from smallwits.cribbage.rules.pile import playable, unpack


class Cribbage(BaseGame["Policy"]):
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
    seen: Seen = field(repr=False)
    """The same, as compiled rules read it."""

    @classmethod
    def of(cls, seen: Seen) -> Self:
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


class Policy(BaseAgent, ABC):
    game: Cribbage = Cribbage()

    @abstractmethod
    def keep(self, view: View) -> Typed:
        """Four of the six cards in `view.hand`."""

    @abstractmethod
    def peg(self, view: View) -> str:
        """One card of `view.legal`, which is never empty: the engine says go for you."""


class BatchPolicy(Policy):
    """One that decides for many tables at once, as a Player."""

    @abstractmethod
    def keeps(self, sights: Sights) -> Choices: ...

    @abstractmethod
    def cards(self, sights: Sights) -> Choices: ...

    def keep(self, view: View) -> tuple[str, ...]:
        return names(int(self.keeps(sights_of(view.seen))[0]))

    def peg(self, view: View) -> str:
        return card_name(int(self.cards(sights_of(view.seen))[0]))


class Team(BatchPolicy):
    """One player's keeps and another's cards."""

    def __init__(self, keeper: Player, pegger: Player) -> None:
        self.keeper, self.pegger = keeper, pegger

    def keeps(self, sights: Sights) -> Choices:
        return self.keeper.keeps(sights)

    def cards(self, sights: Sights) -> Choices:
        return self.pegger.cards(sights)


class RulePolicy(Team):
    def __init__(self, strategy: Strategy) -> None:
        super().__init__(strategy, strategy)
        self.strategy = strategy


class OneByOne:
    """Any policy as a Player. Its answers are checked before the engine gets them."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def keeps(self, sights: Sights) -> Choices:
        return np.array([self.ask(seen_at(sights, row)) for row in range(len(sights))])

    cards = keeps

    def ask(self, seen: Seen) -> int:
        name, check = ("keep", checked_keep) if seen.cut == NO_CARD else ("peg", checked_card)
        answer = getattr(self.policy, name)(View.of(seen))
        try:
            return check(seen, answer)
        except UserError as error:
            who = f"{type(self.policy).__name__}.{name}"
            raise UserError(f"{who} gave {answer!r}: {error}") from None
