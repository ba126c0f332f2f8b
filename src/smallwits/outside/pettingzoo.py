"""Adapts PettingZoo policies. Observations are laid out as in its tic-tac-toe and Connect Four."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallwits.core.errors import UserError
from smallwits.core.game import Game
from smallwits.outside.function import Function, Position


def observation(
    board: NDArray[Any], player: int, moves: list[int], num_moves: int
) -> dict[str, NDArray[np.int8]]:
    """Two planes, `player`'s marks and then the opponent's, and a mask of `moves` (from 0)."""
    mask = np.zeros(num_moves, np.int8)
    mask[moves] = 1
    planes = np.stack([board * player > 0, board * player < 0], axis=2)
    return {"observation": planes.astype(np.int8), "action_mask": mask}


def adapted(policy: Callable[..., object], game: Game) -> Function:
    """Wraps a policy that takes the observation and the action mask, or one dict with both."""
    if not callable(policy):
        raise UserError(
            f"a {type(policy).__name__} is not a PettingZoo policy;"
            " name a function of the observation and the action mask"
        )
    parameters = [*inspect.signature(policy).parameters.values()][1:2]
    takes_two = any(
        p.kind < p.VAR_POSITIONAL and (p.default is p.empty or "mask" in p.name) for p in parameters
    )

    def function(position: Position) -> object:
        seen = observation(position.board, position.player, position.legal_moves, game.num_moves)
        return policy(*seen.values()) if takes_two else policy(seen)

    return function
