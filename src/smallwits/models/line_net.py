"""A move classifier that passes messages between a board's cells and its winning lines."""

from typing import Annotated, Protocol, runtime_checkable

import torch
from pydantic import Field
from torch import Tensor, nn

from smallwits.core.errors import UserError

BEST_LOGIT = 5.0
"""The logit of the cell with the highest score."""
SLOPE = 3.0
"""How much lower a cell's logit is for each unit of score that it is behind."""


@runtime_checkable
class PlanesWithLines(Protocol):
    """An encoding of board planes that also knows the game's winning lines."""

    def line_matrix(self) -> Tensor:
        """[cells, lines]: 1 where the cell is in the winning line."""


@runtime_checkable
class Dataset(Protocol):
    """Any data set. Asking for one refuses the learners that would read the outputs as values."""

    def examples(self) -> object: ...


class LineNet(nn.Module):
    """A graph network whose cells, lines and rounds all share their weights.

    Rotating or reflecting the board therefore moves the outputs in the same way.
    """

    lines: Tensor
    """[cells, lines]: 1 where the cell is in the line."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        encoding: PlanesWithLines,
        data: Dataset,
        width: Annotated[int, Field(ge=1, le=256)],
        rounds: Annotated[int, Field(ge=1, le=20)],
    ) -> None:
        super().__init__()
        self.register_buffer("lines", encoding.line_matrix().clone(), persistent=False)
        if not self.lines.any() or outputs != len(self.lines):
            raise UserError(
                "model=line_net needs a game with winning lines and one move for each cell;"
                " choose model=mlp_1000"
            )
        self.rounds = rounds
        self.embed = nn.Linear(inputs // outputs, width)
        self.line = nn.Linear(width, width)
        self.cell = nn.Linear(2 * width, width)
        self.board = nn.Linear(width, width)
        self.update = nn.Linear(width, width)
        self.score = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def forward(self, features: Tensor) -> Tensor:
        """[batch, cells]: the logit that each move is optimal."""
        # [cells, batch, width]. With the cells first, passing messages is one matrix product.
        cells = self.embed(features.unflatten(1, (-1, len(self.lines))).permute(2, 0, 1))
        mean_of_line = (self.lines / self.lines.sum(0)).T
        for _ in range(self.rounds):
            lines = self.line(torch.tensordot(mean_of_line, cells, dims=1)).relu()
            messages = torch.tensordot(self.lines, lines, dims=1)
            # The maximum tells each cell of a threat anywhere on the board.
            hidden = self.cell(torch.cat([cells, messages], dim=2)) + self.board(cells.amax(0))
            cells = cells + self.update(hidden.relu())
        scores: Tensor = self.score(cells)[:, :, 0].T
        # A move is optimal if no other is better, so its score counts only relative to the best.
        return BEST_LOGIT + SLOPE * (scores - scores.amax(1, keepdim=True))
