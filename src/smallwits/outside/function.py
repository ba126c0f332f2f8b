"""An agent that is a function of one position. Every adapter makes such a function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.errors import one_of
from smallwits.core.game import Game, State, boards
from smallwits.outside.faults import FAULTS, AnswerError, blame, time_limit

TOLERANCE = 1e-3


@dataclass
class Position:
    board: NDArray[Any]
    """[rows, columns]: +1 for X, -1 for O, 0 if empty. Row 0 is on top."""
    player: int
    legal_moves: list[int]
    state: NDArray[np.integer] = field(repr=False)
    """As the game writes it."""


Function: TypeAlias = Callable[[Position], object]
"""Gives a move, or {move: probability}."""


@dataclass(eq=False)
class FunctionAgent(Agent):
    function: Function
    game: Game
    name: str
    first_label: int
    """What the function calls move 0."""
    move_seconds: float | None

    def policy(self, state: State) -> Tensor:
        game, first = self.game, self.first_label
        cells, legal = boards(game, state), game.legal_moves(state).numpy()
        cells = cells.long() if torch.equal(cells, cells.round()) else cells
        labels, policy = first + np.arange(game.num_moves), np.zeros(legal.shape)
        # Copies, since the function may write on what it is given.
        parts = cells.numpy().copy(), game.player(state).long().tolist(), state.numpy().copy()
        row = 0
        try:
            with time_limit(self.move_seconds) as timed:
                for row, (board, player, own) in enumerate(zip(*parts, strict=True)):
                    moves = labels[legal[row]].tolist()
                    answer = timed(self.function, Position(board, player, moves.copy(), own))
                    for move, probability in probabilities(answer, moves).items():
                        policy[row, move - first] = probability
        except FAULTS as fault:
            raise blame(self.name, fault, game, state[row, None]) from fault
        return torch.from_numpy(policy)

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        return self.answer(state)


def probabilities(answer: object, legal: list[int]) -> dict[int, float]:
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
    is_array = isinstance(answer, np.ndarray | np.generic | Tensor)
    move = answer.item() if is_array and answer.reshape(-1).shape == (1,) else answer
    if isinstance(move, bool) or not isinstance(move, int | float):
        raise AnswerError(f"answered {_brief(answer)}", f"give one number: {_choices(legal)}")
    if move not in legal:
        raise AnswerError(f"made the illegal move {move}", f"it can play {_choices(legal)}")
    return int(move)


def _brief(answer: object) -> str:
    return f"{' '.join(repr(answer).split()):.60}"


def _choices(legal: list[int]) -> str:
    return one_of([*map(str, legal[:12]), *(["others"] if legal[12:] else [])])
