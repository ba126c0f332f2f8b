"""Muon (Jordan et al., 2024): momentum, made to push equally in each of a matrix's directions."""

from collections.abc import Iterable
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim import Optimizer

from smallwits.core.bounds import NonNegative

QUINTIC = (3.4445, -4.7750, 2.0315)
"""Five steps of this polynomial bring a singular value near to 1."""
TYPICAL_STEP = 0.2
"""Adam's, as a share of `lr`, so that the two take like rates (Liu et al., 2025)."""


class Muon(Optimizer):
    """PyTorch's own takes only matrices. Here a vector is a matrix of one row."""

    def __init__(
        self,
        params: Iterable[nn.Parameter],
        lr: NonNegative,
        momentum: Annotated[float, Field(ge=0, lt=1)],
    ) -> None:
        super().__init__(params, {"lr": lr, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in (each for each in group["params"] if each.grad is not None):
                if not (state := self.state[weights]):
                    state["mean"] = torch.zeros_like(weights)
                mean = state["mean"].lerp_(weights.grad, 1 - group["momentum"])
                ahead = weights.grad.lerp(mean, group["momentum"])
                matrix = ahead.flatten(1) if ahead.ndim > 1 else ahead.view(1, -1)
                size = group["lr"] * TYPICAL_STEP * max(matrix.shape) ** 0.5
                weights.sub_(_orthogonalised(matrix).reshape_as(weights), alpha=size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """By Newton-Schulz iteration, which is rough enough for 16 bits."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    (a, b, c), matrix = QUINTIC, (matrix / matrix.norm().clamp(min=1e-7)).bfloat16()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
