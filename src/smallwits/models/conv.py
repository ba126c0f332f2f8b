"""A convolutional network, for a board that is given as planes."""

from typing import Annotated, Protocol, runtime_checkable

from pydantic import Field
from torch import nn

from smallwits.core.errors import UserError
from smallwits.models.mlp import MAX_WEIGHTS


@runtime_checkable
class Planar(Protocol):
    """An encoding whose features are a flattened stack of board planes."""

    def planes_shape(self) -> tuple[int, int, int]:
        """The features' shape before flattening: (planes, rows, columns)."""


class ConvNet(nn.Sequential):
    """3x3 convolutions that keep the board's size, and then one dense hidden layer."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        encoding: Planar,
        channels: Annotated[int, Field(ge=1, le=256)],
        layers: Annotated[int, Field(ge=1, le=20)],
        hidden: Annotated[int, Field(ge=1, le=4096)],
    ) -> None:
        planes, rows, columns = shape = encoding.planes_shape()
        if channels * rows * columns * hidden > MAX_WEIGHTS:
            raise UserError(
                f"the network would have over {MAX_WEIGHTS:,} weights;"
                " lower model.channels or model.hidden"
            )
        body: list[nn.Module] = []
        for fan_in in (planes, *[channels] * (layers - 1)):
            body += [nn.Conv2d(fan_in, channels, 3, padding=1), nn.ReLU()]
        dense = nn.Linear(channels * rows * columns, hidden), nn.ReLU(), nn.Linear(hidden, outputs)
        super().__init__(nn.Unflatten(1, shape), *body, nn.Flatten(), *dense)
