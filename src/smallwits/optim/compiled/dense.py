"""Runs SGD, Adam or AdamW for a dense network in Numba, in place on the PyTorch parameters."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import SGD, Adam, AdamW

from smallwits.optim.compiled import dense_kernels as kernels
from smallwits.optim.compiled.routine import Floats, Routine, UnsupportedError
from smallwits.optim.descent import Descent

ACTIVATIONS = {nn.Tanh: kernels.TANH, nn.ReLU: kernels.RELU}
LOSSES = {
    "mse": kernels.MSE,
    "rmse": kernels.RMSE,
    "huber": kernels.HUBER,
    "regression": kernels.REGRESSION,
    "labels": kernels.LABELS,
}


class DenseRoutine(Routine):
    """Shares a network's and an optimizer's memory with the Numba kernels.

    The parameters become views of one flat array, and so does each of Adam's moments. PyTorch and
    Numba then see each other's changes without any copying.
    """

    def __init__(self, descent: Descent, loss_name: str) -> None:
        optimizer, parameters = descent.optimizer, descent.parameters
        linears, activation = _layers(descent.network)
        self.settings, self.max_grad_norm = optimizer.param_groups[0], descent.max_grad_norm
        if type(optimizer) not in (SGD, Adam, AdamW) or self.settings.get("momentum"):
            raise UnsupportedError("the optimizer is not Adam, AdamW or plain SGD")
        widths = [linears[0].in_features, *(layer.out_features for layer in linears)]
        sizes = [layer.weight.numel() + layer.out_features for layer in linears]
        self.tensor_starts = np.cumsum([0, *(p.numel() for p in parameters[:-1])])
        self.network = kernels.DenseNetwork(
            weights=_flatten_in_place(parameters),
            widths=np.array(widths, np.uint64),
            first_unit=np.cumsum([0, *widths], dtype=np.uint64),
            first_weight=np.cumsum([0, *sizes], dtype=np.uint64),
            activation=activation,
            loss=LOSSES[loss_name],
        )
        self.adam = type(optimizer) is not SGD
        self.states = [optimizer.state[p] for p in parameters] if self.adam else []

        def moment(name: str, used: bool) -> Floats:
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
        self.arrays = [array for array in (self.network.weights, *self.moments) if len(array)]
        counters = [state.setdefault("step", torch.zeros(())) for state in self.states]
        self.steps = _flatten_in_place(counters) if self.adam else np.zeros(1, np.float32)
        """Adam's count of steps, which PyTorch keeps once for each parameter."""

    def fits(self, features: Tensor, targets: Tensor) -> bool:
        shapes = (self.network.widths[0],), (self.network.widths[-1],)
        is_float32 = features.dtype == targets.dtype == torch.float32
        return is_float32 and (features.shape[1:], targets.shape[1:]) == shapes

    def update(self, features: Tensor, targets: Tensor, batch_size: int, updates: int) -> float:
        rows = kernels.TrainingRows(features.contiguous().numpy(), targets.contiguous().numpy())
        work = min(batch_size, len(features)) * len(self.network.weights)
        per_call, total = max(1, kernels.WORK_PER_CALL // work), 0.0
        with self.trainable() as trainable:
            for first in range(0, updates, per_call):
                span = first, min(first + per_call, updates)
                size = None if batch_size == 1 else batch_size
                total += kernels.update_in_batches(trainable, rows, size, span)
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
            decoupled_weight_decay=bool(self.settings.get("decoupled_weight_decay")),
            max_grad_norm=float(self.max_grad_norm or 0),
        )
        steps = np.array([int(self.steps[0])])
        yield kernels.Trainable(self.network, self.moments, settings, steps)
        self.steps[:] = steps[0]

    def read(self, features: Tensor) -> Floats:
        return np.stack(self.arrays)

    def write(self, features: Tensor, values: Floats) -> None:
        for array, saved in zip(self.arrays, values, strict=True):
            array[:] = saved

    @contextmanager
    def undone(self, features: Tensor) -> Iterator[None]:
        steps = self.steps.copy()
        with super().undone(features):
            yield
        self.steps[:] = steps


def _flatten_in_place(tensors: Sequence[Tensor]) -> Floats:
    """Copy `tensors` into one flat array, and make each of them a view of its part."""
    flat = torch.cat([tensor.detach().flatten() for tensor in tensors])
    for tensor, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        tensor.data = part.view_as(tensor)
    return flat.numpy()


def _layers(network: nn.Module) -> tuple[list[nn.Linear], int]:
    """The linear layers of a chain of them, and the kernel's code for the activation between."""
    layers = list(network.children())
    linears = [layer for layer in layers[::2] if isinstance(layer, nn.Linear)]
    activation, *others = {type(layer) for layer in layers[1::2]} or {nn.ReLU}
    in_order = [id(tensor) for layer in linears for tensor in (layer.weight, layer.bias)]
    is_chain = (
        len(layers) == 2 * len(linears) - 1
        and all(a.out_features == b.in_features for a, b in pairwise(linears))
        and in_order == [*map(id, network.parameters())]
    )
    if not is_chain or others or activation not in ACTIVATIONS:
        raise UnsupportedError("the model is not just linear layers with tanh or ReLU between")
    return linears, ACTIVATIONS[activation]
