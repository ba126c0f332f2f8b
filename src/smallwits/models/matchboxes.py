"""The settings of `model=matchbox`: how many beads each box starts with."""

from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

BeadCount = Annotated[int, Field(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class Matchboxes:
    beads: BeadCount | Annotated[list[BeadCount], Field(min_length=1)]
    """The initial beads of each colour.

    A list gives the count for a player's first move, second move and so on. Its last entry also
    applies to all later moves.
    """
    symmetry: bool
    """Whether symmetric boards share a box, and symmetric moves a colour."""

    def fill(self, colours: Tensor, moves_made: Tensor) -> Tensor:
        """[boxes, moves]: the initial bead counts.

        `colours`, [boxes, moves], marks the moves that get beads. `moves_made`, [boxes], is how
        many moves the box's player has made before reaching it.
        """
        counts = torch.tensor(self.beads).view(-1)
        return colours * counts[moves_made.clamp(max=len(counts) - 1), None]
