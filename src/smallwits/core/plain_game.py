"""`PlainGame`: a game's rules in plain Python, for one position at a time."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeAlias

from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame

Integers: TypeAlias = tuple[int, ...]


class PlainGame(BaseGame, ABC):
    """A state is a tuple of integers, always of one length. See docs/extending.md."""

    num_moves: int
    """The players' moves are numbered from 0 up to this. Chance's outcomes may be any integers."""
    move_names: Sequence[str] = ()
    version: ClassVar[int | str | None] = None
    """As `Game.version`."""

    @abstractmethod
    def initial(self) -> Integers: ...

    @abstractmethod
    def player(self, state: Integers) -> int:
        """+1 if X is to move, -1 if O is, and 0 if chance is. Never 0 once the game is over."""

    @abstractmethod
    def legal_moves(self, state: Integers) -> Sequence[int]:
        """Empty once the game is over. It is not asked where chance moves."""

    @abstractmethod
    def step(self, state: Integers, move: int) -> Integers:
        """The state after a legal move, or after an outcome of `chance`."""

    @abstractmethod
    def outcome(self, state: Integers) -> float:
        """What X wins, and O loses, in a finished game."""

    def chance(self, state: Integers) -> Mapping[int, float]:
        """The probability of each outcome, where `player` is 0."""
        raise UserError(
            f"{type(self).__name__}.player gives 0, for chance, in the state {state}; add a"
            " `chance` method, or if the game is over there, give +1 or -1"
        )

    def observe(self, state: Integers) -> Integers:
        """All that the player to move has seen. It is asked only where there is a legal move."""
        return state

    def render(self, observation: Integers) -> str:
        """An observation as text, for a person."""
        return " ".join(map(str, observation))
