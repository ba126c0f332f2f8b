"""Pig: roll a die as often as you dare, or hold to bank the turn's total. A 1 loses that total.

It is written over batches, as its two million states would take a `PlainGame` too long to walk.
"""

import re
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.errors import UserError
from smallwits.core.game import Game, State, as_text
from smallwits.core.traits import LONGEST, Traits

ROLL, HOLD = range(2)
LOSING_FACE = 1


class Pig(Game):
    """A state is the mover's score, the other's, the turn's total, the mover, and 1 in a roll."""

    num_moves, max_length = 2, LONGEST
    traits = Traits(chance=True, cycles=True)

    def __init__(self, target: Annotated[int, Field(ge=2, le=1000)] = 100) -> None:
        self.target = target

    def initial(self, batch: int, device: torch.device | str) -> State:
        return torch.tensor([0, 0, 0, 1, 0], dtype=torch.int16, device=device).repeat(batch, 1)

    def player(self, state: State) -> Tensor:
        return state[:, 3] * (1 - state[:, 4])

    def chance(self, state: State) -> tuple[Tensor, Tensor]:
        faces = torch.arange(1, 7, device=state.device).expand(len(state), -1)
        return faces, torch.full(faces.shape, 1 / 6, device=state.device)

    def legal_moves(self, state: State) -> Tensor:
        decides = (state[:, 4] == 0) & ~self._has_won(state)
        return torch.stack(
            [decides, decides & (state[:, 2] > 0)], dim=1
        )  # A turn starts with a roll.

    def step(self, state: State, move: Tensor) -> State:
        own, other, total, mover, rolling = state.unbind(1)
        move, zero = move.to(state.dtype), torch.zeros_like(own)
        is_bust, holds = (rolling == 1) & (move == LOSING_FACE), (rolling == 0) & (move == HOLD)
        goes_on = torch.stack([own, other, total + rolling * move, mover, 1 - rolling], dim=1)
        passes = torch.stack([other, own + holds * total, zero, -mover, zero], dim=1)
        return torch.where((is_bust | holds)[:, None], passes, goes_on)

    def outcome(self, state: State) -> Tensor:
        return self._has_won(state) * state[:, 3].float()

    def observe(self, state: State) -> Tensor:
        return state[:, :3]

    def cells(self, state: State) -> Tensor:
        """Scores as shares of the target. They are signed by the mover, for `mover_view`."""
        own, other, total, mover, rolling = state.float().unbind(1)
        shares = torch.stack([own, other, total, own + total], dim=1) / self.target
        return torch.cat([2 * shares - 1, 2 * rolling[:, None] - 1], dim=1) * mover[:, None]

    def parse(self, text: str) -> State:
        numbers = [int(it) for it in re.findall(r"\d+", as_text(text))]
        if len(numbers) != 3 or max(numbers[0] + numbers[2], numbers[1]) >= self.target:
            raise UserError(
                f"{text!r:.80} is not a position of Pig to {self.target}; give the mover's score,"
                " the other's and the turn's total, as in position=[0,0,2]"
            )
        return torch.tensor([[*numbers, 1, 0]], dtype=torch.int16)

    def render(self, state: State) -> str:
        return "score {} to {}, with {} this turn".format(*state[0].tolist())

    def render_line(self, state: State) -> str:
        return "({}, {}, {})".format(*state[0].tolist())

    def move_name(self, state: State, move: int) -> str:
        return "roll" if move == ROLL else "hold"

    def _has_won(self, state: State) -> Tensor:
        return state[:, 0] + state[:, 2] >= self.target
