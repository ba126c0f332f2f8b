"""Fitting a network to rows of features and targets, in Numba if possible or else by autograd."""

from collections.abc import Iterator
from math import isnan
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.compiled import dense, ntuple
from smallwits.optim.descent import Descent
from smallwits.optim.losses import Loss
from smallwits.optim.precision import MixedPrecision


class Updater(Descent):
    """Runs minibatch updates on one of the built-in losses.

    `fallback_reason` says why the updates go through autograd. It is None if they run in Numba.
    """

    def __init__(
        self,
        network: nn.Module,
        optimizer: Optimizer,
        loss: Loss,
        batch_size: int,
        compiled: bool,
        value_weight: float = 1.0,
        mixed_precision: bool = False,
    ) -> None:
        super().__init__(network, optimizer)
        self.loss, self.value_weight = loss, value_weight
        self.batch_size = batch_size
        self._forward = MixedPrecision(network) if mixed_precision else network
        if not compiled:
            self.fallback_reason: str | None = "compiled=false"
        elif type(network) is NTupleNetwork:
            self.fallback_reason = ntuple.fallback_reason(network, optimizer, loss, batch_size)
        else:
            self.fallback_reason = dense.fallback_reason(network, optimizer, loss)
        self._compiled: dense.CompiledUpdates | None = None

    def __call__(self, features: Tensor, targets: Tensor) -> float:
        """Make one update per batch, in order. Returns the summed loss, or NaN if it diverged."""
        if self.fallback_reason:
            return self._by_autograd(features, targets)
        if isinstance(self.network, NTupleNetwork):
            return ntuple.update(self.network, self.optimizer, features, targets)
        return self.compiled()(features, targets, self.batch_size)

    @property
    def is_dense_and_compiled(self) -> bool:
        return not (self.fallback_reason or isinstance(self.network, NTupleNetwork))

    def compiled(self) -> dense.CompiledUpdates:
        """The Numba updates for a dense network. Call this only if `is_dense_and_compiled`."""
        if self._compiled is None:
            self._compiled = dense.CompiledUpdates(self.network, self.optimizer, self.loss)
        return self._compiled

    def floats_per_row(self) -> int:
        """A lower bound on the activations that autograd stores for each row of a batch."""
        layers = (m for m in self.network.modules() if isinstance(m, nn.Linear | nn.LayerNorm))
        return sum(layer.weight.shape[-1] for layer in layers if layer.weight is not None)

    def describe(self) -> str:
        path = (
            f"autograd ({self.fallback_reason})" if self.fallback_reason else "the compiled routine"
        )
        return f"{self.weight_count:,} weights, updated in batches of {self.batch_size:,} by {path}"

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self._compiled = None  # Loading replaced the optimizer's tensors, which Numba was sharing.

    def _by_autograd(self, features: Tensor, targets: Tensor) -> float:
        total = features.new_zeros(())

        def batches() -> Iterator[Tensor]:
            for start in range(0, len(features), self.batch_size):
                rows = slice(start, start + self.batch_size)
                raw = self._forward(features[rows])
                losses = self.loss.per_row(raw, targets[rows], self.value_weight)
                total.add_(losses.detach().sum())
                yield losses.mean()

        return torch.nan if isnan(self.optimize(batches())) else total.item()
