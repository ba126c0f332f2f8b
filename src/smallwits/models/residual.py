"""A dense network with skip connections, which lets it be deep and still learn quickly."""

from typing import Annotated

from pydantic import Field
from torch import Tensor, nn


class ResidualMLP(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        width: Annotated[int, Field(ge=1, le=1024)],
        blocks: Annotated[int, Field(ge=0, le=8)],
    ) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(_block(width) for _ in range(blocks))
        self.last = nn.Sequential(
            nn.LayerNorm(width), nn.ReLU(inplace=True), nn.Linear(width, outputs)
        )

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.first(features)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.last(hidden)


def _block(width: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(inplace=True), nn.Linear(width, width)
    )
