"""A sequence of gradient updates, by autograd or by the compiled routine."""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch.optim import LBFGS, Optimizer

from smallwits.core.errors import UserError
from smallwits.memory import memory_errors
from smallwits.optim.compiled import CompiledUpdates, fallback_reason
from smallwits.optim.losses import Loss

NetworkFactory: TypeAlias = Callable[..., nn.Module]
"""Called with the number of inputs and of outputs."""
OptimizerFactory: TypeAlias = Callable[..., Optimizer]
"""Called with the network's parameters."""


def stepwise(optimizer: Optimizer) -> Optimizer:
    """For a learner whose rows keep changing."""
    if isinstance(optimizer, LBFGS):
        raise UserError(
            "optimizer=lbfgs needs a fixed data set; choose optimizer=amsgrad, adam or sgd,"
            " or learner=supervised"
        )
    return optimizer


class Updater:
    """Owns a network and its optimizer. Between calls the network is in evaluation mode."""

    def __init__(
        self,
        network: nn.Module,
        optimizer: Optimizer,
        loss: Loss,
        batch_size: int,
        compiled: bool,
        value_weight: float = 1.0,
    ) -> None:
        self.network = network.eval()
        self.optimizer = optimizer
        self.weights = sum(parameter.numel() for parameter in network.parameters())
        self.loss, self.value_weight = loss, value_weight
        self.batch_size = batch_size
        self.fallback_reason = (
            fallback_reason(network, optimizer, loss) if compiled else "compiled=false"
        )
        self._compiled: CompiledUpdates | None = None

    def __call__(self, features: Tensor, targets: Tensor) -> float:
        """One update per batch of rows, in order. Returns the summed loss; NaN if diverged."""
        if self.fallback_reason:
            return self._by_autograd(features, targets)
        if self._compiled is None:
            self._compiled = CompiledUpdates(self.network, self.optimizer, self.loss)
        return self._compiled(features, targets, self.batch_size)

    def floats_per_row(self) -> int:
        """A lower bound on what autograd keeps of each row of a batch."""
        layers = (m for m in self.network.modules() if isinstance(m, nn.Linear | nn.LayerNorm))
        return sum(layer.weight.shape[-1] for layer in layers if layer.weight is not None)

    def describe(self) -> str:
        path = (
            f"autograd ({self.fallback_reason})" if self.fallback_reason else "the compiled routine"
        )
        return f"{self.weights:,} weights, updated in batches of {self.batch_size:,} by {path}"

    def state_dict(self) -> dict[str, Any]:
        return {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        # The optimizer's settings come from the config, which is checked, and never from the file.
        settings = self.optimizer.state_dict()["param_groups"]
        self.optimizer.load_state_dict({**state["optimizer"], "param_groups": settings})
        self._compiled = None  # The optimizer has new tensors.

    def _by_autograd(self, features: Tensor, targets: Tensor) -> float:
        total = features.new_zeros(())
        self.network.train()
        for start in range(0, len(features), self.batch_size):
            rows = slice(start, start + self.batch_size)
            self.optimizer.zero_grad()
            losses = self.loss.per_row(
                self.network(features[rows]), targets[rows], self.value_weight
            )
            losses.mean().backward()
            try:
                with memory_errors():
                    self.optimizer.step()
            except (RuntimeError, AssertionError) as error:  # It checks some settings only now.
                raise UserError(f"the optimizer failed ({error}); change its settings") from error
            total += losses.detach().sum()
        self.network.eval()
        finite = torch.stack([weights.isfinite().all() for weights in self.network.parameters()])
        return total.item() if finite.all() else torch.nan
