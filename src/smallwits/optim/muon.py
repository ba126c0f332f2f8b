"""Muon (Jordan et al., 2024): momentum SGD with each weight matrix's update orthogonalized."""

from collections.abc import Iterable
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim import Optimizer

from smallwits.core.bounds import NonNegative
from smallwits.runtime.devices import has_fast_bfloat16

QUINTIC = (3.4445, -4.7750, 2.0315)
"""The coefficients of a polynomial that, applied five times, brings singular values near 1."""
TYPICAL_STEP = 0.2
"""Adam's typical RMS step divided by `lr`. Matching it gives both one `lr` (Liu et al., 2025)."""


class Muon(Optimizer):
    """Unlike PyTorch's Muon, this also takes vectors, which it treats as matrices of one row."""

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
                nesterov = weights.grad.lerp(mean, group["momentum"])
                matrix = nesterov.flatten(1) if nesterov.ndim > 1 else nesterov.view(1, -1)
                size = group["lr"] * TYPICAL_STEP * max(matrix.shape) ** 0.5
                weights.sub_(_orthogonalised(matrix).reshape_as(weights), alpha=size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Orthogonalize by Newton-Schulz iteration. It is only approximate, so bfloat16 suffices."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    dtype = torch.bfloat16 if has_fast_bfloat16(matrix.device) else torch.float32
    (a, b, c), matrix = QUINTIC, (matrix / matrix.norm().clamp(min=1e-7)).to(dtype)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
