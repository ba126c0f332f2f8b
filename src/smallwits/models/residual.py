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
        gated: bool = False,
    ) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(_block(width, gated) for _ in range(blocks))
        self.last = nn.Sequential(
            nn.LayerNorm(width), nn.ReLU(inplace=True), nn.Linear(width, outputs)
        )

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.first(features)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.last(hidden)


class Gate(nn.Module):
    """ReGLU (Shazeer, 2020): half of the units gate the others, so one layer can express AND."""

    def forward(self, hidden: Tensor) -> Tensor:
        gates, units = hidden.chunk(2, dim=1)
        return gates.relu() * units


def _block(width: int, gated: bool) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width),
        nn.Linear(width, 2 * width if gated else width),
        Gate() if gated else nn.ReLU(inplace=True),
        nn.Linear(width, width),
    )
