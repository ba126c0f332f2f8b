"""The positions that a learner has met lately, with what each should teach."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.game import Game, State


class ReplayBuffer(NamedTuple):
    """Oldest first."""

    states: State
    policies: Tensor
    values: Tensor
    """For the player to move."""

    @classmethod
    def empty(cls, game: Game) -> "ReplayBuffer":
        return cls(game.initial(0, "cpu"), torch.empty(0, game.num_moves), torch.empty(0))

    def extended(self, new: "ReplayBuffer", rows: int) -> "ReplayBuffer":
        """The last `rows` of both."""
        return ReplayBuffer(
            *(torch.cat([old, added])[-rows:].clone() for old, added in zip(self, new, strict=True))
        )

    def sample(self, game: Game, rows: int, generator: torch.Generator) -> "ReplayBuffer":
        """Random rows, each under a random symmetry of the game."""
        drawn = torch.randint(len(self.states), (rows,), generator=generator)
        images, moves = game.symmetries(self.states[drawn])
        image = torch.randint(len(moves), (rows,), generator=generator)
        policies = self.policies[drawn].gather(1, moves[image])
        return ReplayBuffer(images[torch.arange(rows), image], policies, self.values[drawn])
