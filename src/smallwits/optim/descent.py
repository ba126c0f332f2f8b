"""Gradient descent by autograd, on any loss, and the saving of a network with its optimizer."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch.optim import LBFGS, Adam, Optimizer

from smallwits.core.errors import UserError
from smallwits.runtime.memory import memory_errors

NetworkFactory: TypeAlias = Callable[..., nn.Module]
"""Builds a network, given its number of inputs and of outputs."""
OptimizerFactory: TypeAlias = Callable[..., Optimizer]
"""Builds an optimizer, given the network's parameters."""
BUILT_IN_OPTIMIZERS = "torch.optim.", "smallwits."
"""The modules of the optimizers that a checkpoint may name without `trust`.

These keep no running state in `param_groups`, so a checkpoint is never allowed to change those.
"""


def refuse_lbfgs(optimizer: Optimizer) -> Optimizer:
    """Return `optimizer`, unless it is L-BFGS, which cannot learn from changing data."""
    if isinstance(optimizer, LBFGS):
        raise UserError(
            "optimizer=lbfgs needs a fixed data set; choose optimizer=amsgrad, adam or sgd,"
            " or learner=supervised"
        )
    return optimizer


def fuse_adam(optimizer: Optimizer) -> Optimizer:
    """Switch Adam to its fused implementation, unless the user has chosen an implementation.

    That makes a small update about a tenth faster. Other optimizers are returned unchanged.
    """
    if type(optimizer) is Adam:
        for group in optimizer.param_groups:
            if group["fused"] is None and group["foreach"] is None:
                group["fused"] = True
    return optimizer


class Descent:
    """A network and its optimizer. The network is in evaluation mode except during `optimize`."""

    def __init__(self, network: nn.Module, optimizer: Optimizer) -> None:
        self.network, self.optimizer = network.eval(), optimizer
        self.weight_count = sum(parameter.numel() for parameter in network.parameters())
        self._configured_groups = deepcopy(optimizer.state_dict()["param_groups"])

    def optimize(self, losses: Iterable[Tensor], max_grad_norm: float | None = None) -> float:
        """Take one optimizer step for each loss. Returns the mean loss, or NaN if it diverged.

        `losses` must be lazy, like a generator, so that each is computed with the latest weights.
        """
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
            except (RuntimeError, AssertionError) as error:
                # PyTorch's optimizers check some of their settings only when they step.
                raise UserError(f"the optimizer failed ({error}); change its settings") from error
            seen.append(loss.detach())
        self.network.eval()
        finite = torch.stack([weights.isfinite().all() for weights in parameters]).all()
        return float(sum(seen) / max(1, len(seen))) if finite else torch.nan

    def state_dict(self) -> dict[str, Any]:
        optimizer = self.optimizer.state_dict()
        state = {"network": self.network.state_dict(), "optimizer": optimizer}
        # A user's optimizer may keep running state, such as a step count, in `param_groups`.
        # Record which keys have changed since it was built, so that a resume restores those.
        running = [*map(_changed_keys, optimizer["param_groups"], self._configured_groups)]
        return state | {"running_keys": running} if any(running) else state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        # Settings such as `lr` come from the config, which was validated, and not from the file.
        groups, stored = deepcopy(self._configured_groups), state["optimizer"]
        if not type(self.optimizer).__module__.startswith(BUILT_IN_OPTIMIZERS):
            for number, keys in enumerate(state.get("running_keys", [])):
                groups[number] |= {key: stored["param_groups"][number][key] for key in keys}
        self.optimizer.load_state_dict(stored | {"param_groups": groups})


def _changed_keys(group: dict[str, Any], before: dict[str, Any]) -> list[str]:
    return [key for key in group if key not in before or not _is_same(group[key], before[key])]


def _is_same(a: object, b: object) -> bool:
    """Equality of plain values and lists of them. Anything else, like a tensor, is unequal."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return type(a) is type(b) and isinstance(a, int | float | str | None) and a == b
