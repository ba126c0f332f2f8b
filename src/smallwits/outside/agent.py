"""`OutsideAgent`: a user's agent, which can be restarted because it may keep state."""

from abc import abstractmethod
from collections.abc import Callable
from enum import Enum, auto
from typing import TypeAlias

import torch
from torch import Tensor

from smallwits.core.agent import DRAWN, Agent, Searcher
from smallwits.core.game import FORFEIT, State
from smallwits.outside.guard import Guard
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Question

Chances: TypeAlias = dict[int, float]
"""The probability of each move that may be made. Moves count from 0, or are FORFEIT."""


class History(Enum):
    """What an agent is told about the moves that led to a position."""

    UNSEEN = auto()
    """Nothing. It can know the moves only by keeping state."""
    IN_ORDER = auto()
    """It is told each move as the game goes on, as an OpenSpiel bot is."""
    ANY_ORDER = auto()
    """It is a function of the moves so far, as an OpenSpiel policy is, so any order will do."""


class Copy(Agent):
    """One running instance of a user's agent. Its faults become errors that name the position."""

    guard: Guard
    generator: torch.Generator
    """The generator that is passed to the agent's own `draw_moves`, if it has one."""
    draws_own_moves = False
    history = History.UNSEEN
    is_hurried = False
    """Whether to spend less time on test games, as a league does. See `ExaminedAgent`."""

    @abstractmethod
    def reply(self, question: Question, line: Line | None) -> Chances:
        """The agent's move probabilities in a position. `line` is None outside a game."""

    def best_of(self, question: Question, chances: Chances) -> list[int]:
        """Its `best_moves` in one position, where its `reply` was `chances`."""
        return [*likeliest(chances)]

    @abstractmethod
    def held_to_best(self) -> "Copy": ...

    def close(self) -> None:
        """Ends the copy's process, if any. A finalizer doing this could swallow a Ctrl-C."""


class OutsideAgent(Agent):
    """A user's agent, as an `Agent`. It caches no answers.

    Each whole game is played by a new copy of the agent. Questions about single positions all go to
    one long-lived copy, `kept`.
    """

    def __init__(self, kept: Copy, start: Callable[[], Copy]) -> None:
        self.kept, self._start, self.game, self.effort = kept, start, kept.game, kept.effort
        self.score_name, self.best_name = kept.score_name, kept.best_name
        self.drawn_name = kept.drawn_name
        kept.generator = torch.Generator().manual_seed(0)

    def new_copy(self, generator: torch.Generator) -> Copy:
        """Runs the agent's file or program again. An object passed from Python is reused."""
        copy = self._start()
        copy.generator = generator
        return copy

    def needs_new_copies(self) -> bool:
        """Whether to restart the agent for each game: yes, until tests show it keeps no state."""
        return True

    @property
    def play_name(self) -> str:
        """What reports call its move. Not "its best move": an untested agent may make others."""
        return self.drawn_name or "its own move"

    def note(self, chances: Chances) -> None:
        """Has reports say that the agent samples its moves, if `chances` are not all equal."""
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

    def position_values(self, state: State) -> None:
        """Nothing says that its scores are values on our scale, and asking again may be slow."""

    def held_to_best(self) -> "OutsideAgent":
        return OutsideAgent(self.kept.held_to_best(), lambda: self._start().held_to_best())

    def as_searcher(self) -> Searcher | None:
        return self.kept.as_searcher()


def draw(chances: Chances, generator: torch.Generator) -> int:
    weights = torch.tensor([*chances.values()], dtype=torch.double)
    return [*chances][int(torch.multinomial(weights, 1, generator=generator))]


def likeliest(chances: Chances) -> Chances:
    """The uniform distribution over the moves with the highest probability."""
    most = max(chances.values())
    best = [move for move, chance in chances.items() if chance == most]
    return dict.fromkeys(best, 1 / len(best))


def chances_in(policy: Tensor) -> list[Chances]:
    """Converts each row of a [batch, moves] policy to `Chances`. A row of zeros forfeits."""
    rows = ({move: p for move, p in enumerate(row) if p} for row in policy.tolist())
    return [chances or {FORFEIT: 1.0} for chances in rows]
