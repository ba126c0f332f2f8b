"""A network and its optimizer, stepped by autograd on any loss."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch.optim import LBFGS, Adam, Optimizer

from smallwits.core.errors import UserError
from smallwits.runtime.memory import memory_errors

NetworkFactory: TypeAlias = Callable[..., nn.Module]
"""Called with the number of inputs and of outputs."""
OptimizerFactory: TypeAlias = Callable[..., Optimizer]
"""Called with the network's parameters."""
BUILT_IN_OPTIMIZERS = "torch.optim.", "smallwits."
"""Their `param_groups` hold only settings. A checkpoint may name these without `trust`."""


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
        self._configured = deepcopy(optimizer.state_dict()["param_groups"])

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
        optimizer = self.optimizer.state_dict()
        state = {"network": self.network.state_dict(), "optimizer": optimizer}
        # An optimizer may keep running state, such as a step count, among its settings.
        running = [*map(_changed_keys, optimizer["param_groups"], self._configured)]
        return state | {"running_keys": running} if any(running) else state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        # Settings come from the config, which is checked. The file gives only the running state.
        groups, stored = deepcopy(self._configured), state["optimizer"]
        if not type(self.optimizer).__module__.startswith(BUILT_IN_OPTIMIZERS):
            for number, keys in enumerate(state.get("running_keys", [])):
                groups[number] |= {key: stored["param_groups"][number][key] for key in keys}
        self.optimizer.load_state_dict(stored | {"param_groups": groups})


def _changed_keys(group: dict[str, Any], before: dict[str, Any]) -> list[str]:
    return [key for key in group if key not in before or not _is_same(group[key], before[key])]


def _is_same(a: object, b: object) -> bool:
    """Only plain values and lists of them are compared, so a tensor always counts as changed."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return type(a) is type(b) and isinstance(a, int | float | str | None) and a == b
