"""Runs an agent that is a function of one `Position`. Each library's adapter makes one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.errors import one_of
from smallwits.core.game import Game, State
from smallwits.outside.agent import Chances, Copy, History, likeliest
from smallwits.outside.faults import FAULTS, AnswerError, blame
from smallwits.outside.guard import Guard
from smallwits.runtime.progress import counting
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Question, questions

TOLERANCE = 1e-3
"""How far probabilities may be from summing to 1, or from each other, and still be accepted."""


@dataclass
class Position:
    """What a user's function is given. See docs/your_agent.md."""

    board: NDArray[Any]
    """[rows, columns]: +1 for X, -1 for O, 0 if empty. Row 0 is on top."""
    player: int
    legal_moves: list[int]
    observation: tuple[int, ...]
    """All that the player has seen. Unless the game says otherwise, it is the state."""
    state: NDArray[np.integer] = field(repr=False)
    """The position in the game's internal form: one row of a `State`. Empty if it has secrets."""
    line: Line | None = field(repr=False)
    """The game's moves so far. None if the position is asked about outside a game."""


Function: TypeAlias = Callable[[Position], object]
"""Takes a position, and gives a move or {move: probability}."""


@dataclass(frozen=True)
class HistoryFunction:
    """A `Function` that reads `Position.line`, with `history` saying how it uses those moves."""

    function: Function
    history: History

    def __call__(self, position: Position) -> object:
        return self.function(position)


@dataclass(eq=False)
class FunctionCopy(Copy):
    function: Function
    game: Game
    guard: Guard
    first_label: int
    """The number by which the function calls move 0."""
    history: History = History.UNSEEN
    best_only: bool = False
    """Whether to keep only the likeliest moves of each answer."""

    def policy(self, state: State) -> Tensor:
        policy = np.zeros((len(state), self.game.num_moves))
        with counting("Asking the agent", len(state)) as add, self.guard:
            for row, question in enumerate(questions(self.game, state)):
                for move, chance in self.reply(question, None).items():
                    policy[row, move] = chance
                add(1)
        return torch.from_numpy(policy)

    def reply(self, question: Question, line: Line | None) -> Chances:
        (row, board, player, moves, observation), first = question, self.first_label
        if self.game.traits.hidden and not isinstance(self.function, HistoryFunction):
            row = row[:0]  # Only our adapters get it, to rebuild another library's own state.
        labels = [first + move for move in moves]
        # Pass copies, since the function may modify its argument.
        position = Position(board.copy(), player, labels.copy(), observation, row.copy(), line)
        try:
            answer = probabilities(self.guard.call(self.function, position), labels)
        except FAULTS as fault:
            raise blame(self.guard.name, fault, self.game, question.state) from fault
        chances = {label - first: chance for label, chance in answer.items()} if first else answer
        return likeliest(chances) if self.best_only else chances

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        return self.answer(state)

    def held_to_best(self) -> Copy:
        return replace(self, best_only=True)


def probabilities(answer: object, legal: list[int]) -> dict[int, float]:
    """Checks a function's answer, and gives it as {move: probability}. Raises AnswerError."""
    if not isinstance(answer, Mapping):
        return {_move(answer, legal): 1.0}
    try:
        chances = {move: float(chance) for move, chance in answer.items()}
    except (TypeError, ValueError):
        chances = {}
    if not (abs(sum(chances.values()) - 1) < TOLERANCE and min(chances.values()) >= 0):
        raise AnswerError(f"answered {_brief(answer)}", "give probabilities that sum to 1")
    return {_move(move, legal): chance for move, chance in chances.items() if chance}


def _move(answer: Any, legal: list[int]) -> int:
    if type(answer) is int and answer in legal:  # A fast path for the usual case.
        return answer
    is_array = isinstance(answer, np.ndarray | np.generic | Tensor)
    move = answer.item() if is_array and answer.reshape(-1).shape == (1,) else answer
    if isinstance(move, bool) or not isinstance(move, int | float):
        fix = f"give one number ({_choices(legal)}), or a dict of each move's probability"
        raise AnswerError(f"answered {_brief(answer)}", fix)
    if move not in legal:
        raise AnswerError(f"made the illegal move {move}", f"it can play {_choices(legal)}")
    return int(move)


def _brief(answer: object) -> str:
    return shorten(repr(answer), 60, placeholder=" ...")


def _choices(legal: list[int]) -> str:
    return one_of([*map(str, legal[:12]), *(["others"] if legal[12:] else [])])
