"""Adagrad for an n-tuple network, compiled. It touches only the weights that a row looks up."""

import numpy as np
from numpy import float32 as f32
from torch import Tensor
from torch.optim import Adagrad, Optimizer

from smallwits.models.ntuple import Indices, NTupleNetwork
from smallwits.optim.kernels import Floats
from smallwits.optim.losses import Loss
from smallwits.runtime.jit import jit

ROWS_AT_ONCE = 1000
UNSUPPORTED_SETTINGS = ("lr_decay", "weight_decay", "maximize")


def fallback_reason(
    network: NTupleNetwork, optimizer: Optimizer, loss: Loss, batch_size: int
) -> str | None:
    """Why the compiled routine would not do what autograd does."""
    if not (network.is_compiled() and loss is Loss.VALUE):
        return "the model is not a value network on the CPU"
    settings = optimizer.param_groups[0]
    if type(optimizer) is not Adagrad or any(map(settings.get, UNSUPPORTED_SETTINGS)):
        return "the optimizer is not plain Adagrad"
    return None if batch_size == 1 else "a batch has more than one row"


def update(
    network: NTupleNetwork, optimizer: Optimizer, features: Tensor, targets: Tensor
) -> float:
    """One update per row, in order. Gives the summed loss."""
    settings, state = optimizer.param_groups[0], optimizer.state[network.weight]
    # Each view fails if a checkpoint held another shape, which compiled code would not notice.
    weights = network.weight.detach().numpy()[:, 0]
    squares, targets = state["sum"].view(len(weights)).numpy(), targets.view(len(features))
    lr, eps, loss = f32(settings["lr"]), f32(settings["eps"]), 0.0
    for rows, wanted in zip(features.split(ROWS_AT_ONCE), targets.split(ROWS_AT_ONCE), strict=True):
        loss += _update(weights, squares, lr, eps, network.indices(rows), wanted.numpy())
    return loss


@jit(nogil=True, error_model="numpy")
def _update(
    weights: Floats, squares: Floats, lr: f32, eps: f32, indices: Indices, targets: Floats
) -> float:
    (rows, images, tuples), loss = indices.shape, 0.0
    moved, grown = np.empty(images * tuples, f32), np.empty(images * tuples, f32)
    counts = np.empty(images * tuples, f32)
    for row in range(rows):
        slots, raw = indices[row].ravel(), 0.0
        for slot, at in enumerate(slots):
            moved[slot], grown[slot] = weights[at], squares[at]
        for weight in moved:
            raw += weight
        value = np.tanh(f32(raw))
        error = value - targets[row]
        loss += error * error / 2
        slope = error * (f32(1) - value * value)
        count_alike(indices[row], counts.reshape(images, tuples))
        for slot in range(len(slots)):
            gradient = slope * counts[slot]
            grown[slot] += gradient * gradient
            moved[slot] -= lr * gradient / (np.sqrt(grown[slot]) + eps)
        for slot, at in enumerate(slots):
            weights[at], squares[at] = moved[slot], grown[slot]
    return loss


@jit(nogil=True, inline="always")
def count_alike(indices: Indices, counts: Floats) -> None:
    """Both are [images, tuples]. Several images may see one pattern, which multiplies its slope."""
    counts[:] = 0
    for image in range(len(indices)):
        for other in range(len(indices)):
            for table in range(indices.shape[1]):
                counts[image, table] += f32(indices[image, table] == indices[other, table])
