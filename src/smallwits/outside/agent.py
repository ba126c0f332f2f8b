"""An agent from outside. It may keep state or draw random numbers, so it comes in copies."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import Agent, Searcher
from smallwits.core.game import State
from smallwits.outside.guard import Guard
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn

Chances: TypeAlias = dict[int, float]
"""The probability of each move that may be made. Moves count from 0."""
DRAWN = "a move drawn by its probabilities"


class Copy(Agent):
    """One running copy of someone's agent. A fault in it becomes one line with the position."""

    guard: Guard
    generator: torch.Generator
    """For an agent that draws its own moves."""
    draws_own_moves = False
    sees_history = False
    """Whether it is told the order of the moves so far."""
    is_history_table = False
    """Whether its own library asks it about any history in any order, as OpenSpiel a policy."""

    @abstractmethod
    def reply(self, turn: Turn, line: Line) -> Chances:
        """What it does in a game that has come to `turn` by the moves `line`."""

    @abstractmethod
    def held_to_best(self) -> "Copy": ...

    def close(self) -> None:
        """Ends any process of its own. Left to the collector, that could swallow a Ctrl-C."""


class OutsideAgent(Agent):
    """It remembers no answer. A real game gets a new copy, and other questions go to a kept one."""

    def __init__(self, kept: Copy, start: Callable[[], Copy]) -> None:
        self.kept, self._start, self.game, self.effort = kept, start, kept.game, kept.effort
        self.score_name, self.best_name = kept.score_name, kept.best_name
        self.drawn_name = kept.drawn_name
        kept.generator = torch.Generator().manual_seed(0)

    def new_copy(self, generator: torch.Generator) -> Copy:
        """Code is loaded again, and a program started again. An object is the same object."""
        copy = self._start()
        copy.generator = generator
        return copy

    def needs_new_copies(self) -> bool:
        """Whether each game must have its own. It must, until the agent has been examined."""
        return True

    @property
    def play_name(self) -> str:
        """Until it has been examined, it is not known to keep to its best move."""
        return self.drawn_name or "its own move"

    def note(self, chances: Chances) -> None:
        """Its first answer with unequal chances shows that it does not only play its best move."""
        if len(set(chances.values())) > 1:
            self.drawn_name = self.drawn_name or DRAWN

    def policy(self, state: State) -> Tensor:
        return self.answer(state)[0]

    def best_moves(self, state: State) -> Tensor:
        return self.answer(state)[1]

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        return self.kept.answer(state)

    def scores(self, state: State) -> Tensor:
        return self.opinion(state)[0]

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        return self.kept.opinion(state)

    def held_to_best(self) -> "OutsideAgent":
        return OutsideAgent(self.kept.held_to_best(), lambda: self._start().held_to_best())

    def as_searcher(self) -> Searcher | None:
        return self.kept.as_searcher()


def draw(chances: Chances, generator: torch.Generator) -> int:
    weights = torch.tensor([*chances.values()], dtype=torch.double)
    return [*chances][int(torch.multinomial(weights, 1, generator=generator))]


def likeliest(chances: Chances) -> Chances:
    """Its best moves, each as likely as the others."""
    most = max(chances.values())
    best = [move for move, chance in chances.items() if chance == most]
    return dict.fromkeys(best, 1 / len(best))


def chances_in(policy: Tensor) -> list[Chances]:
    return [{move: p for move, p in enumerate(row) if p} for row in policy.tolist()]
