"""AlphaZero's replay buffer: recent positions, with their policy and value targets."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.game import Game, State


class ReplayBuffer(NamedTuple):
    """One row for each position. The oldest rows come first."""

    states: State
    policies: Tensor
    values: Tensor
    """The value targets, for the player to move."""

    @classmethod
    def empty(cls, game: Game) -> "ReplayBuffer":
        return cls(game.initial(0, "cpu"), torch.empty(0, game.num_moves), torch.empty(0))

    def extended(self, new: "ReplayBuffer", rows: int) -> "ReplayBuffer":
        """A buffer with `new` appended, and only the last `rows` rows kept."""
        return ReplayBuffer(
            *(torch.cat([old, added])[-rows:].clone() for old, added in zip(self, new, strict=True))
        )

    def sample(self, game: Game, rows: int, generator: torch.Generator) -> "ReplayBuffer":
        """Sample rows with replacement, and apply a random symmetry of the game to each."""
        drawn = torch.randint(len(self.states), (rows,), generator=generator)
        variants, moves = game.symmetries(self.states[drawn])
        symmetry = torch.randint(len(moves), (rows,), generator=generator)
        policies = self.policies[drawn].gather(1, moves[symmetry])
        return ReplayBuffer(variants[torch.arange(rows), symmetry], policies, self.values[drawn])
