"""A dense network."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field
from torch import nn

from smallwits.core.errors import UserError

ACTIVATIONS = {
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
    "leaky_relu": nn.LeakyReLU,
    "elu": nn.ELU,
    "selu": nn.SELU,
    "gelu": nn.GELU,
    "silu": nn.SiLU,
    "mish": nn.Mish,
    "sigmoid": nn.Sigmoid,
    "softplus": nn.Softplus,
}
Activation = Literal[*ACTIVATIONS]  # type: ignore[valid-type]
INITIALISERS = {"xavier": nn.init.xavier_uniform_, "he": nn.init.kaiming_uniform_}
MAX_WEIGHTS = 20_000_000


class MLP(nn.Sequential):
    """Linear layers with an activation between them. The output has no activation."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        hidden: Annotated[Sequence[Annotated[int, Field(ge=1)]], Field(max_length=100)],
        activation: Activation = "tanh",
        init: Literal["xavier", "he"] = "xavier",
        random_biases: bool = False,
    ) -> None:
        shapes = list(pairwise([inputs, *hidden, outputs]))
        if sum(fan_in * fan_out for fan_in, fan_out in shapes) > MAX_WEIGHTS:
            raise UserError(f"model.hidden gives over {MAX_WEIGHTS:,} weights; use smaller layers")
        layers: list[nn.Module] = []
        for fan_in, fan_out in shapes:
            linear = nn.Linear(fan_in, fan_out)
            INITIALISERS[init](linear.weight)  # type: ignore[operator]
            nn.init.zeros_(linear.bias)
            if random_biases:  # This is how scikit-learn initializes biases.
                bound = (6 / (fan_in + fan_out)) ** 0.5
                nn.init.uniform_(linear.bias, -bound, bound)
            layers += [linear, ACTIVATIONS[activation]()]
        super().__init__(*layers[:-1])
