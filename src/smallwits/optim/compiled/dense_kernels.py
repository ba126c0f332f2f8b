"""Forward pass, backward pass, SGD and Adam for a dense network, compiled by Numba.

For one small update, PyTorch's overhead is a hundred times the arithmetic; these kernels have none.
Indices are unsigned, because Numba then skips its check for negative ones and can vectorize loops.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.uint64]

TANH, RELU = range(2)
MSE, RMSE, HUBER = range(3)
"""The losses of a value network, whose prediction is the tanh of its output."""
REGRESSION, LABELS = range(3, 5)
"""The losses of the same names in `optim/losses.py`."""
HUBER_DELTA = f32(0.1)
WORK_PER_CALL = 10**9
"""The most rows times weights for one call. That is about a second, and Ctrl-C must wait for it."""
NEGLIGIBLE = f32(1e-30)
"""An Adam moment below this is set to 0, because arithmetic on denormal floats is very slow."""
NEGLIGIBLE_WEIGHT = f32(1e-12)
"""The same limit for a weight under weight decay. It is larger because Adam squares the term."""

# These flags let sums be reordered, but keep NaN and infinity working, so divergence is detected.
FASTMATH = {"reassoc", "contract", "nsz", "arcp"}
kernel = jit(error_model="numpy", fastmath=FASTMATH)
called = njit(error_model="numpy", fastmath=FASTMATH, _nrt=True)
inlined = njit(error_model="numpy", fastmath=FASTMATH, forceinline=True, _nrt=False)


class DenseNetwork(NamedTuple):
    weights: Floats
    """All parameters in one array. Each layer has its matrix, [outputs, inputs], then biases."""
    widths: Indices
    """The number of units in each layer, starting with the inputs."""
    first_unit: Indices
    """The number of units before each layer. A last entry gives the total."""
    first_weight: Indices
    """Where each layer starts in `weights`."""
    activation: int
    loss: int


class Moments(NamedTuple):
    """Adam's running averages, laid out like the weights. Those not in use are empty."""

    exp_avg: Floats
    exp_avg_sq: Floats
    max_exp_avg_sq: Floats


class OptimizerSettings(NamedTuple):
    adam: bool
    lr: float
    beta1: float
    beta2: float
    eps: float
    weight_decay: float
    decoupled_weight_decay: bool
    max_grad_norm: float
    """0 for no clipping."""


class Trainable(NamedTuple):
    """A network with its optimizer's state and settings: all that an update needs."""

    net: DenseNetwork
    moments: Moments
    settings: OptimizerSettings
    steps: NDArray[np.int64]
    """The number of updates so far, in an array of one element so that kernels can change it."""


class TrainingRows(NamedTuple):
    features: Floats
    targets: Floats


class Scratch(NamedTuple):
    units: Floats
    """The activations of all layers in one array. Each layer's are [width, rows].

    With the rows side by side, every loop over them vectorizes, however narrow the layer.
    """
    deltas: Floats
    """The gradient of the loss by each unit's pre-activation, laid out like `units`."""
    gradient: Floats


class Layer(NamedTuple):
    """One layer's sizes, and the offsets of its units and parameters in the flat arrays."""

    rows: u64
    fan_in: u64
    fan_out: u64
    inputs: u64
    outputs: u64
    matrix: u64
    biases: u64


@kernel
def update_in_batches(
    trainable: Trainable, rows: TrainingRows, batch_size: int | None, span: tuple[int, int]
) -> float:
    """Make the updates in `range(*span)`, in place. Returns the loss summed over their rows.

    Update k uses batch k, and after the last batch comes the first again.
    Pass None for a batch size of 1. Numba then omits the matrix code, which is slow to compile.
    """
    net, moments, settings, steps = trainable
    size = 1 if batch_size is None else min(batch_size, max(len(rows.features), 1))
    units = np.zeros(net.first_unit[-1] * u64(size), f32)
    scratch = Scratch(units, np.zeros_like(units), np.zeros_like(net.weights))
    # beta1^t and beta2^t, for Adam's bias correction.
    power1, power2 = settings.beta1 ** steps[0], settings.beta2 ** steps[0]
    batches, loss = (len(rows.features) + size - 1) // size, 0.0
    for update in range(*span):
        start = update % batches * size
        count = u64(min(size, len(rows.features) - start))
        if batches > 1 or update == span[0]:  # A single batch stays loaded.
            for row in range(count):
                for i in range(net.widths[0]):
                    units[i * count + row] = rows.features[u64(start) + row, i]
        _forward(net, units, count, batch_size)
        loss += _apply_loss(net, scratch, rows.targets[start:], count)
        _backward(net, scratch, count, batch_size)
        if settings.max_grad_norm:
            _clip(scratch.gradient, f32(settings.max_grad_norm))
        if settings.weight_decay:
            _decay(scratch.gradient, net.weights, settings)
        if settings.adam:
            power1 = power1 * settings.beta1 if power1 > NEGLIGIBLE else 0.0
            power2 = power2 * settings.beta2 if power2 > NEGLIGIBLE else 0.0
            _adam(net.weights, scratch.gradient, moments, settings, (1 - power1, 1 - power2))
        else:
            _sgd(net.weights, scratch.gradient, f32(settings.lr))
        steps[0] += 1
    return loss


@inlined
def value_of(net: DenseNetwork, features: Floats, units: Floats) -> f32:
    """The tanh of the network's output for one row. `units` is scratch space."""
    for i in range(net.widths[0]):
        units[i] = features[i]
    _forward(net, units, u64(1), None)
    return _tanh(units[net.first_unit[-2]])


@inlined
def _tanh(x: f32) -> f32:
    """tanh to float32 accuracy, by Lambert's continued fraction. Unlike np.tanh, it vectorizes."""
    x = f32(9) if x > f32(9) else f32(-9) if x < f32(-9) else x
    square = x * x
    above, below = f32(25), f32(1)
    for odd in range(23, 0, -2):
        above, below = f32(odd) * above + square * below, above
    return x * below / above


@inlined
def _layer(net: DenseNetwork, index: int, rows: u64) -> Layer:
    fan_in, fan_out, matrix = net.widths[index], net.widths[index + 1], net.first_weight[index]
    inputs, outputs = net.first_unit[index] * rows, net.first_unit[index + 1] * rows
    return Layer(rows, fan_in, fan_out, inputs, outputs, matrix, matrix + fan_in * fan_out)


@inlined
def _forward(net: DenseNetwork, units: Floats, rows: u64, batch_size: int | None) -> None:
    last = len(net.widths) - 2
    for index in range(last + 1):
        layer = _layer(net, index, rows)
        if batch_size is None or rows == 1:
            _forward_row(layer, net.weights, units)
        else:
            _forward_batch(layer, net.weights, units)
        if index < last:
            for j in range(layer.outputs, layer.outputs + rows * layer.fan_out):
                rectified = f32(0) if units[j] < 0 else units[j]
                units[j] = _tanh(units[j]) if net.activation == TANH else rectified


@inlined
def _apply_loss(net: DenseNetwork, scratch: Scratch, targets: Floats, rows: u64) -> float:
    """Set the output layer's deltas to the loss's gradient. Returns the loss times the rows."""
    units, deltas, first = scratch.units, scratch.deltas, net.first_unit[-2] * rows
    if net.loss in (MSE, RMSE, HUBER):
        return _apply_value_loss(net.loss, units[first:], deltas[first:], targets, rows)
    loss, share = 0.0, f32(1 / rows)
    for j in range(net.widths[-1]):
        for row in range(rows):
            unit = first + j * rows + row
            raw, target = units[unit], targets[row, j]
            if net.loss == LABELS:
                deltas[unit] = ((_tanh(raw / f32(2)) + f32(1)) / f32(2) - target) * share
                loss += np.logaddexp(f32(0), raw) - target * raw
            else:
                deltas[unit] = (raw - target) * share
                loss += (raw - target) ** 2 / 2
    return loss


@inlined
def _apply_value_loss(kind: int, raw: Floats, deltas: Floats, targets: Floats, rows: u64) -> float:
    for row in range(rows):
        raw[row] = _tanh(raw[row])
    # Huber's loss is half the squared error up to this limit, and linear beyond it.
    limit, loss = HUBER_DELTA if kind == HUBER else f32(np.inf), f32(0)
    for row in range(rows):
        error = raw[row] - targets[row, 0]
        limited = limit if error > limit else -limit if error < -limit else error
        deltas[row] = limited * (f32(1) - raw[row] * raw[row])
        loss += limited * (error - limited / f32(2))
    share = f32(1 / rows)
    if kind == RMSE:
        loss = np.sqrt(f32(2) * loss * f32(rows))
        share = f32(1) / loss if loss else f32(0)
    for row in range(rows):
        deltas[row] *= share
    return float(loss)


@inlined
def _backward(net: DenseNetwork, scratch: Scratch, rows: u64, batch_size: int | None) -> None:
    units, deltas = scratch.units, scratch.deltas
    for index in range(len(net.widths) - 2, -1, -1):
        layer = _layer(net, index, rows)
        if batch_size is None or rows == 1:
            _backward_row(layer, net.weights, scratch)
        else:
            _backward_batch(layer, net.weights, scratch)
        if index > 0:
            for i in range(layer.inputs, layer.outputs):
                unit = units[i]
                deltas[i] *= f32(1) - unit * unit if net.activation == TANH else f32(unit > 0)


# A single row uses plain loops, which are faster than the overhead of a call to BLAS.


@inlined
def _forward_row(layer: Layer, weights: Floats, units: Floats) -> None:
    for j in range(layer.fan_out):
        total, row = weights[layer.biases + j], layer.matrix + j * layer.fan_in
        for i in range(layer.fan_in):
            total += weights[row + i] * units[layer.inputs + i]
        units[layer.outputs + j] = total


@inlined
def _backward_row(layer: Layer, weights: Floats, scratch: Scratch) -> None:
    units, deltas, gradient = scratch
    for i in range(layer.inputs, layer.outputs):
        deltas[i] = 0
    for j in range(layer.fan_out):
        delta, row = deltas[layer.outputs + j], layer.matrix + j * layer.fan_in
        gradient[layer.biases + j] = delta
        for i in range(layer.fan_in):
            gradient[row + i] = delta * units[layer.inputs + i]
        if layer.inputs > 0:  # The input layer needs no gradient.
            for i in range(layer.fan_in):
                deltas[layer.inputs + i] += delta * weights[row + i]


@called
def _matrix_view(flat: Floats, start: u64, rows: u64, columns: u64) -> Floats:
    return flat[start : start + rows * columns].reshape(np.intp(rows), np.intp(columns))


@called
def _forward_batch(layer: Layer, weights: Floats, units: Floats) -> None:
    inputs = _matrix_view(units, layer.inputs, layer.fan_in, layer.rows)
    outputs = _matrix_view(units, layer.outputs, layer.fan_out, layer.rows)
    np.dot(_matrix_view(weights, layer.matrix, layer.fan_out, layer.fan_in), inputs, outputs)
    for j in range(layer.fan_out):
        bias = weights[layer.biases + j]
        for row in range(layer.rows):
            outputs[j, row] += bias


@called
def _backward_batch(layer: Layer, weights: Floats, scratch: Scratch) -> None:
    units, deltas, gradient = scratch
    inputs = _matrix_view(units, layer.inputs, layer.fan_in, layer.rows)
    above = _matrix_view(deltas, layer.outputs, layer.fan_out, layer.rows)
    np.dot(above, inputs.T, _matrix_view(gradient, layer.matrix, layer.fan_out, layer.fan_in))
    for j in range(layer.fan_out):
        total = f32(0)
        for row in range(layer.rows):
            total += above[j, row]
        gradient[layer.biases + j] = total
    if layer.inputs > 0:
        below = _matrix_view(deltas, layer.inputs, layer.fan_in, layer.rows)
        np.dot(_matrix_view(weights, layer.matrix, layer.fan_out, layer.fan_in).T, above, below)


@inlined
def _clip(gradient: Floats, max_norm: f32) -> None:
    squares = f32(0)
    for i in range(u64(len(gradient))):
        squares += gradient[i] * gradient[i]
    scale = min(max_norm / (np.sqrt(squares) + f32(1e-6)), f32(1))  # As clip_grad_norm_ has it.
    for i in range(u64(len(gradient))):
        gradient[i] *= scale


@inlined
def _decay(gradient: Floats, weights: Floats, settings: OptimizerSettings) -> None:
    decay, kept = f32(settings.weight_decay), f32(1 - settings.lr * settings.weight_decay)
    for i in range(u64(len(weights))):
        weights[i] = f32(0) if abs(weights[i]) < NEGLIGIBLE_WEIGHT else weights[i]
        if settings.decoupled_weight_decay:
            weights[i] *= kept
        else:
            gradient[i] += decay * weights[i]


@inlined
def _sgd(weights: Floats, gradient: Floats, lr: f32) -> None:
    for i in range(u64(len(weights))):
        weights[i] -= lr * gradient[i]


@inlined
def _adam(
    weights: Floats,
    gradient: Floats,
    moments: Moments,
    settings: OptimizerSettings,
    bias: tuple[float, float],
) -> None:
    rate1, rate2 = f32(1 - settings.beta1), f32(1 - settings.beta2)
    step, unbias, eps = f32(settings.lr / bias[0]), f32(1 / np.sqrt(bias[1])), f32(settings.eps)
    exp_avg, exp_avg_sq, max_exp_avg_sq = moments
    amsgrad = len(max_exp_avg_sq) > 0
    for i in range(u64(len(weights))):
        first = exp_avg[i] + rate1 * (gradient[i] - exp_avg[i])
        second = exp_avg_sq[i] + rate2 * (gradient[i] * gradient[i] - exp_avg_sq[i])
        exp_avg[i] = first = f32(0) if abs(first) < NEGLIGIBLE else first
        exp_avg_sq[i] = second = f32(0) if second < NEGLIGIBLE else second
        if amsgrad:
            max_exp_avg_sq[i] = second = max(second, max_exp_avg_sq[i])
        weights[i] -= step * first / (np.sqrt(second) * unbias + eps)
