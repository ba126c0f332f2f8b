"""The optimizer's step, which every learner shares: the schedule, clipping, logging and saving."""

from collections.abc import Callable, Iterable
from copy import deepcopy
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch.optim import Adam, AdamW, Optimizer

from smallwits.core.errors import UserError
from smallwits.core.metrics import Metrics
from smallwits.optim.schedules import Schedule
from smallwits.runtime.memory import memory_errors

NetworkFactory: TypeAlias = Callable[..., nn.Module]
"""Builds a network, given its number of inputs and of outputs."""
OptimizerFactory: TypeAlias = Callable[..., Optimizer]
"""Builds an optimizer, given the network's parameters."""
BUILT_IN_OPTIMIZERS = "torch.optim.", "smallwits."
"""The modules of the optimizers that a checkpoint may name without `trust`.

These keep no running state in `param_groups`, so a checkpoint is never allowed to change those.
"""


class Descent:
    """A network and its optimizer. The network is in evaluation mode except during `optimize`."""

    def __init__(
        self,
        network: nn.Module,
        optimizer: Optimizer,
        schedule: Schedule | None = None,
        max_grad_norm: float | None = None,
    ) -> None:
        self.network, self.optimizer = network.eval(), _fused(optimizer)
        self.schedule, self.max_grad_norm = schedule, max_grad_norm
        self.parameters = [*network.parameters()]
        self.weight_count = sum(parameter.numel() for parameter in self.parameters)
        self.updates = 0
        self.grad_norm: Tensor | None = None
        """The gradient's norm before clipping, in the first update since `metrics` was called."""
        self._configured_groups = deepcopy(optimizer.state_dict()["param_groups"])
        self._lr_factor: float | None = None

    def optimize(self, losses: Iterable[Tensor]) -> float:
        """Take one optimizer step for each loss. Returns the mean loss, or NaN if it diverged.

        `losses` must be lazy, like a generator, so that each is computed with the latest weights.
        """
        seen = []
        self.network.train()
        for loss in losses:
            if not (isinstance(loss, Tensor) and loss.numel() == 1):
                raise UserError(
                    f"a loss must be one number, not {_described(loss)}; return its mean"
                )
            self.optimizer.zero_grad()
            loss.backward()
            self._clip(self._gradients())
            try:
                # PyTorch warns about a sparse gradient, unless its checks are explicitly on or off.
                with memory_errors(), torch.sparse.check_sparse_tensor_invariants(False):
                    self.optimizer.step()
            except (RuntimeError, AssertionError, TypeError) as error:
                # PyTorch's optimizers check some of their settings only when they step.
                raise UserError(f"the optimizer failed ({error}); change its settings") from error
            seen.append(loss.detach())
        self.network.eval()
        self.updates += len(seen)
        return float(sum(seen) / max(1, len(seen))) if self._is_finite() else torch.nan

    def set_lr(self, start: int, stop: int) -> None:
        """Set the schedule's rate for the games or epochs from `start` to `stop`."""
        # With a constant schedule, an optimizer that adapts its own rate is left alone.
        if self.schedule and not self.schedule.is_constant():
            self._scale_lr(self.schedule.factor(start, stop))

    def metrics(self) -> Metrics:
        """The figures of the updates since the last call."""
        norm, self.grad_norm = self.grad_norm, None
        figures = {"train/lr": self.optimizer.param_groups[0].get("lr"), "train/grad_norm": norm}
        return {tag: float(value) for tag, value in figures.items() if value is not None}

    def state_dict(self) -> dict[str, Any]:
        optimizer = self.optimizer.state_dict()
        network = self.network.state_dict()
        state = {"network": network, "optimizer": optimizer, "updates": self.updates}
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
        self.updates = state["updates"]
        if self._lr_factor is not None:
            self._scale_lr(self._lr_factor)

    def _scale_lr(self, factor: float) -> None:
        self._lr_factor = factor
        for group, given in zip(self.optimizer.param_groups, self._configured_groups, strict=True):
            group["lr"] = given["lr"] * factor

    def _gradients(self) -> list[Tensor]:
        """Each gradient as a dense tensor. For a sparse one, that is a view of its values."""
        for weights in self.parameters:
            if weights.grad is not None and weights.grad.is_sparse:
                weights.grad = weights.grad.coalesce()
        gradients = (weights.grad for weights in self.parameters if weights.grad is not None)
        return [each.values() if each.is_sparse else each for each in gradients]

    def _clip(self, gradients: list[Tensor]) -> None:
        """Record the gradients' norm, and scale them down in place as `clip_grad_norm_` does."""
        if not gradients or not (self.max_grad_norm or self.grad_norm is None):
            return
        norm = torch.stack(torch._foreach_norm(gradients)).norm()
        if self.grad_norm is None:
            self.grad_norm = norm
        if self.max_grad_norm:
            torch._foreach_mul_(gradients, (self.max_grad_norm / (norm + 1e-6)).clamp(max=1))

    def _is_finite(self) -> bool:
        # A sparse table is too large to scan each round. A bad weight there shows in the next loss.
        dense = [p for p in self.parameters if p.grad is None or not p.grad.is_sparse]
        return not dense or bool(torch.stack([p.isfinite().all() for p in dense]).all())


def check_output(network: nn.Module, features: Tensor, outputs: int) -> None:
    """Refuses a network whose output has another shape than the one that it was built for."""
    with torch.no_grad(), torch.random.fork_rng(devices=[]):
        raw = network.eval()(features)
    if not (isinstance(raw, Tensor) and raw.shape == (len(features), outputs)):
        raise UserError(
            f"{type(network).__name__}.forward must give one tensor, [batch, {outputs}], but for"
            f" {len(features)} positions it gave {_described(raw)}; see docs/extending.md"
        )


def _described(value: object) -> str:
    """A value that has the wrong type or shape, in words for an error."""
    if isinstance(value, Tensor):
        return f"a tensor of shape {list(value.shape)}"
    return f"a {type(value).__name__}"


def _fused(optimizer: Optimizer) -> Optimizer:
    """Switch Adam to its fused implementation, which is faster, unless the user has chosen one."""
    if type(optimizer) in (Adam, AdamW):
        for group in optimizer.param_groups:
            if group["fused"] is None and group["foreach"] is None:
                group["fused"] = True
    return optimizer


def _changed_keys(group: dict[str, Any], before: dict[str, Any]) -> list[str]:
    return [key for key in group if key not in before or not _is_same(group[key], before[key])]


def _is_same(a: object, b: object) -> bool:
    """Equality of plain values and lists of them. Anything else, like a tensor, is unequal."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    return type(a) is type(b) and isinstance(a, int | float | str | None) and a == b
