"""How a set of matchboxes is first filled."""

from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

Beads = Annotated[int, Field(ge=1, le=1_000_000)]


@dataclass(frozen=True)
class Matchboxes:
    beads: Beads | Annotated[list[Beads], Field(min_length=1)]
    """Of each colour: one number, or one for each of a player's moves, the last for any later."""
    symmetry: bool
    """Whether symmetric boards share a box, and symmetric moves a colour."""

    def fill(self, colours: Tensor, moves_made: Tensor) -> Tensor:
        """Beads, [boxes, moves], given each box's colours and its owner's moves so far."""
        counts = torch.tensor(self.beads).view(-1)
        return colours * counts[moves_made.clamp(max=len(counts) - 1), None]
