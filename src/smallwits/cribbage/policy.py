"""Policies in plain Python, and what they are shown."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from smallwits.cribbage import strategies
from smallwits.cribbage.cards import NO_CARD, Typed, card_name, names
from smallwits.cribbage.engine import Seen
from smallwits.cribbage.keep_rules import choose_keep
from smallwits.cribbage.peg_rules import choose_card
from smallwits.cribbage.pile import playable, unpack
from smallwits.cribbage.simulate import Strategy


class Cribbage:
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


class Policy(ABC):
    game = Cribbage()

    @abstractmethod
    def keep(self, view: View) -> Typed:
        """Four of the six cards in `view.hand`."""

    @abstractmethod
    def peg(self, view: View) -> str:
        """One card of `view.legal`, which is never empty: the engine says go for you."""


class CompiledPolicy(Policy):
    """A match between two of these never leaves compiled code."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy

    def keep(self, view: View) -> tuple[str, ...]:
        return names(choose_keep(self.strategy.keep, view.seen))

    def peg(self, view: View) -> str:
        return card_name(choose_card(self.strategy.peg, view.seen))


BUILT_IN: dict[str, Callable[[Cribbage], Policy]] = {
    "random": lambda _: CompiledPolicy(strategies.random()),
    "greedy": lambda _: CompiledPolicy(strategies.greedy()),
    "heuristic": lambda _: CompiledPolicy(strategies.heuristic()),
}
