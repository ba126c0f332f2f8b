"""The Numba kernels of Adagrad for an n-tuple network."""

from typing import TypeAlias

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

Floats: TypeAlias = NDArray[np.float32]
WeightIndices: TypeAlias = NDArray[np.uint32]


@jit(nogil=True, error_model="numpy")
def adagrad_updates(
    weights: Floats, squares: Floats, lr: f32, eps: f32, indices: WeightIndices, targets: Floats
) -> float:
    """Make one in-place update for each row under the value loss, and return the summed loss.

    `squares` is Adagrad's sum of squared gradients. `indices`, [rows, symmetries, tuples], lists
    the weights that each row uses.
    """
    (rows, symmetries, tuples), loss = indices.shape, 0.0
    # A row's weights are scattered in memory. Copying them together lets the arithmetic vectorize.
    row_weights = np.empty(symmetries * tuples, f32)
    row_squares, counts = np.empty_like(row_weights), np.empty_like(row_weights)
    for row in range(rows):
        used, raw = indices[row].ravel(), 0.0
        for slot, index in enumerate(used):
            row_weights[slot], row_squares[slot] = weights[index], squares[index]
        for weight in row_weights:
            raw += weight
        value = np.tanh(f32(raw))
        error = value - targets[row]
        loss += error * error / 2
        raw_gradient = error * (f32(1) - value * value)
        _count_repeats(indices[row], counts.reshape(symmetries, tuples))
        for slot in range(len(used)):
            gradient = raw_gradient * counts[slot]
            row_squares[slot] += gradient * gradient
            row_weights[slot] -= lr * gradient / (np.sqrt(row_squares[slot]) + eps)
        for slot, index in enumerate(used):
            weights[index], squares[index] = row_weights[slot], row_squares[slot]
    return loss


@jit(nogil=True, inline="always")
def _count_repeats(indices: WeightIndices, counts: Floats) -> None:
    """Fill `counts` with how often each weight occurs in `indices`, [symmetries, tuples].

    A tuple may see the same pattern under several symmetries, which multiplies its gradient.
    """
    counts[:] = 0
    for symmetry in range(len(indices)):
        for other in range(len(indices)):
            for table in range(indices.shape[1]):
                counts[symmetry, table] += f32(indices[symmetry, table] == indices[other, table])
