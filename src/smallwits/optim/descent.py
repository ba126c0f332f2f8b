"""A network and its optimizer, stepped by autograd on any loss."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch.optim import LBFGS, Adam, Optimizer

from smallwits.core.errors import UserError
from smallwits.memory import memory_errors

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


def fused(optimizer: Optimizer) -> Optimizer:
    """Adam as one operation, unless the user chose. It saves a tenth of a small update."""
    for group in optimizer.param_groups if type(optimizer) is Adam else ():
        if group["fused"] is None and group["foreach"] is None:
            group["fused"] = True
    return optimizer


class Descent:
    """Between calls the network is in evaluation mode."""

    def __init__(self, network: nn.Module, optimizer: Optimizer) -> None:
        self.network, self.optimizer = network.eval(), optimizer
        self.weights = sum(parameter.numel() for parameter in network.parameters())

    def follow(self, losses: Iterable[Tensor], max_grad_norm: float | None = None) -> float:
        """A step for each loss, which must be made lazily. Gives their mean; NaN if diverged."""
        seen, parameters = [], [*self.network.parameters()]
        self.network.train()
        for loss in losses:
            self.optimizer.zero_grad()
            loss.backward()
            if max_grad_norm:
                nn.utils.clip_grad_norm_(parameters, max_grad_norm)
            try:
                with memory_errors():
                    self.optimizer.step()
            except (RuntimeError, AssertionError) as error:  # It checks some settings only now.
                raise UserError(f"the optimizer failed ({error}); change its settings") from error
            seen.append(loss.detach())
        self.network.eval()
        finite = torch.stack([weights.isfinite().all() for weights in parameters]).all()
        return float(sum(seen) / max(1, len(seen))) if finite else torch.nan

    def state_dict(self) -> dict[str, Any]:
        return {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        # The optimizer's settings come from the config, which is checked, and never from the file.
        settings = self.optimizer.state_dict()["param_groups"]
        self.optimizer.load_state_dict({**state["optimizer"], "param_groups": settings})
