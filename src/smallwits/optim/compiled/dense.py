"""Runs SGD or Adam for a dense network in Numba, in place on the PyTorch parameters."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import SGD, Adam, Optimizer

from smallwits.models.mlp import MLP
from smallwits.optim.compiled import dense_kernels as kernels
from smallwits.optim.losses import Loss

ACTIVATIONS = {nn.Tanh: kernels.TANH, nn.ReLU: kernels.RELU}
LOSSES = {
    Loss.VALUE: kernels.VALUE,
    Loss.REGRESSION: kernels.REGRESSION,
    Loss.LABELS: kernels.LABELS,
}
UNSUPPORTED_SETTINGS = ("maximize", "momentum", "decoupled_weight_decay", "differentiable")


def fallback_reason(network: nn.Module, optimizer: Optimizer, loss: Loss) -> str | None:
    """Why `CompiledUpdates` cannot stand in for autograd here, or None if it can."""
    parameters = list(network.parameters())
    if any(p.device.type != "cpu" or p.dtype != torch.float32 for p in parameters):
        return "the weights are not float32 on the CPU"
    if not _is_dense(network):
        return "the model is not a plain dense network"
    if loss not in LOSSES:
        return "the loss has two parts"
    if type(optimizer) not in (SGD, Adam) or len(optimizer.param_groups) != 1:
        return "the optimizer is not plain SGD or Adam"
    group = optimizer.param_groups[0]
    if unsupported := [key for key in UNSUPPORTED_SETTINGS if group.get(key)]:
        return f"the optimizer uses {unsupported[0]}"
    if [id(p) for p in group["params"] if p.requires_grad] != [id(p) for p in parameters]:
        return "some weights are frozen"
    if any(_has_hooks(part) for part in (*network.modules(), *parameters, optimizer)):
        return "a hook is registered"
    return None


class CompiledUpdates:
    """Shares a network's and an optimizer's memory with the Numba kernels.

    The parameters become views of one flat array, and so does each of Adam's moments. PyTorch and
    Numba then see each other's changes without any copying.
    """

    def __init__(self, network: nn.Module, optimizer: Optimizer, loss: Loss) -> None:
        layers = list(network.children())
        linears = [layer for layer in layers if isinstance(layer, nn.Linear)]
        widths = [linears[0].in_features, *(layer.out_features for layer in linears)]
        sizes = [layer.weight.numel() + layer.out_features for layer in linears]
        self.settings = optimizer.param_groups[0]
        parameters = self.settings["params"]
        self.network = kernels.DenseNetwork(
            weights=_flatten_in_place(parameters),
            widths=np.array(widths, np.uint64),
            first_unit=np.cumsum([0, *widths], dtype=np.uint64),
            first_weight=np.cumsum([0, *sizes], dtype=np.uint64),
            activation=ACTIVATIONS[type(layers[1])] if len(layers) > 1 else kernels.RELU,
            loss=LOSSES[loss],
        )
        self.adam = isinstance(optimizer, Adam)
        self.states = [optimizer.state[p] for p in parameters] if self.adam else []

        def moment(name: str, used: bool) -> kernels.Floats:
            if not used:
                return np.empty(0, np.float32)
            pairs = zip(self.states, parameters, strict=True)
            return _flatten_in_place(
                [state.setdefault(name, torch.zeros_like(p)) for state, p in pairs]
            )

        self.moments = kernels.Moments(
            exp_avg=moment("exp_avg", self.adam),
            exp_avg_sq=moment("exp_avg_sq", self.adam),
            max_exp_avg_sq=moment("max_exp_avg_sq", self.settings.get("amsgrad", False)),
        )
        for state in self.states:
            state.setdefault("step", torch.zeros((), device="cpu"))
            # A float32 counter would stick at 2**24, which updates of one row reach in minutes.
            state["step"] = state["step"].double()

    def __call__(self, features: Tensor, targets: Tensor, batch_size: int) -> float:
        """Make one update for each batch. Returns the summed loss, or NaN if it diverged."""
        work_per_batch = batch_size * len(self.network.weights)
        rows = batch_size * max(1, kernels.WORK_PER_CALL // work_per_batch)
        parts = zip(features.split(rows), targets.split(rows), strict=True)
        total, size = 0.0, None if batch_size == 1 else batch_size
        with self.trainable() as trainable:
            for part in parts:
                batch = kernels.TrainingRows(*(tensor.contiguous().numpy() for tensor in part))
                total += kernels.update_in_batches(trainable, batch, size)
        return total if self.is_finite() else torch.nan

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.network.weights).all())

    @contextmanager
    def trainable(self) -> Iterator[kernels.Trainable]:
        """The arrays for a kernel to update. On exit, the step count goes back to the optimizer."""
        beta1, beta2 = self.settings.get("betas", (0.0, 0.0))
        settings = kernels.OptimizerSettings(
            adam=self.adam,
            lr=float(self.settings["lr"]),
            beta1=float(beta1),
            beta2=float(beta2),
            eps=float(self.settings.get("eps", 0.0)),
            weight_decay=float(self.settings["weight_decay"]),
        )
        steps = np.array([int(self.states[0]["step"]) if self.adam else 0])
        yield kernels.Trainable(self.network, self.moments, settings, steps)
        for state in self.states:
            state["step"].fill_(steps[0])


def _flatten_in_place(tensors: Sequence[Tensor]) -> kernels.Floats:
    """Copy `tensors` into one flat array, and make each of them a view of its part."""
    flat = torch.cat([tensor.detach().flatten() for tensor in tensors])
    for tensor, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        tensor.data = part.view_as(tensor)
    return flat.numpy()


def _is_dense(network: nn.Module) -> bool:
    """Whether it is just linear layers, with tanh or ReLU (not both) between them."""
    layers = list(network.children())
    between = {type(layer) for layer in layers[1::2]}
    return (
        type(network) in (MLP, nn.Sequential)
        and len(layers) == len(network)  # type: ignore[arg-type]  # No layer is used twice.
        and len(layers) % 2 == 1
        and all(type(layer) is nn.Linear and layer.bias is not None for layer in layers[::2])
        and len(between) <= 1
        and between <= set(ACTIVATIONS)
    )


def _has_hooks(part: object) -> bool:
    if isinstance(part, Tensor):
        return bool(part._backward_hooks or part._post_accumulate_grad_hooks)
    return any(hooks for name, hooks in vars(part).items() if name.endswith("_hooks"))
