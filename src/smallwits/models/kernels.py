"""Forward pass, backward pass, SGD and Adam for a dense network, compiled by Numba.

Eager PyTorch spends a hundred times longer dispatching one small update than computing it.
Indices are unsigned throughout: Numba then skips its check for negative ones, and loops vectorise.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy import float32 as f32
from numpy import uint64 as u64
from numpy.typing import NDArray

from smallwits.models.heads import Head

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.uint64]

TANH, RELU = 0, 1
VALUE, LABELS = int(Head.VALUE), int(Head.LABELS)
NEGLIGIBLE = f32(1e-30)
"""A moment below this is set to 0, before it decays into a denormal, which is very slow."""

# Sums may be reordered, but NaN and infinity keep their meaning.
FASTMATH = {"reassoc", "contract", "nsz", "arcp"}
kernel = njit(cache=True, error_model="numpy", fastmath=FASTMATH)
inlined = njit(error_model="numpy", fastmath=FASTMATH, forceinline=True, _nrt=False)


class Network(NamedTuple):
    weights: Floats
    """Layer after layer: the matrix, [outputs, inputs], then the biases."""
    widths: Indices
    """Units per layer, the inputs first."""
    first_unit: Indices
    first_weight: Indices
    activation: int
    head: int


class Moments(NamedTuple):
    """Adam's running figures, laid out like the weights. One that is not used is empty."""

    mean: Floats
    square: Floats
    peak_square: Floats


class Rule(NamedTuple):
    adam: bool
    lr: float
    beta1: float
    beta2: float
    eps: float
    weight_decay: float
    steps_done: int


class Rows(NamedTuple):
    features: Floats
    targets: Floats


class Scratch(NamedTuple):
    units: Floats
    deltas: Floats
    """The loss's slope at each unit, before its activation."""
    gradient: Floats


@kernel
def update_in_batches(
    net: Network, moments: Moments, rule: Rule, rows: Rows, batch_size: int
) -> float:
    """One update per batch, in place. Returns the rows' summed loss."""
    units = np.zeros(net.first_unit[-1], f32)
    scratch = Scratch(units, np.zeros_like(units), np.zeros_like(net.weights))
    # The powers in Adam's bias correction.
    power1, power2 = rule.beta1**rule.steps_done, rule.beta2**rule.steps_done
    loss = 0.0
    for start in range(0, len(rows.features), batch_size):
        stop = min(start + batch_size, len(rows.features))
        for row in range(start, stop):
            for unit in range(net.widths[0]):
                units[unit] = rows.features[row, unit]
            _forward(net, units)
            loss += _apply_head(net, scratch, rows.targets, row)
            _backward(net, scratch)
        _average(scratch.gradient, net.weights, stop - start, rule.weight_decay)
        if rule.adam:
            power1 = power1 * rule.beta1 if power1 > NEGLIGIBLE else 0.0
            power2 = power2 * rule.beta2 if power2 > NEGLIGIBLE else 0.0
            _adam(net.weights, scratch.gradient, moments, rule, (1 - power1, 1 - power2))
        else:
            _sgd(net.weights, scratch.gradient, rule)
    return loss


@inlined
def _tanh(x: f32) -> f32:
    """Lambert's continued fraction, cut where float32 stops noticing. Unlike libm, it vectorises."""
    x = f32(9) if x > f32(9) else f32(-9) if x < f32(-9) else x
    square = x * x
    above, below = f32(25), f32(1)
    for odd in range(23, 0, -2):
        above, below = f32(odd) * above + square * below, above
    return x * below / above


@inlined
def _forward(net: Network, units: Floats) -> None:
    layers = len(net.widths) - 1
    for layer in range(layers):
        fan_in, fan_out = net.widths[layer], net.widths[layer + 1]
        source, sink = net.first_unit[layer], net.first_unit[layer + 1]
        biases = net.first_weight[layer] + fan_in * fan_out
        for j in range(fan_out):
            row = net.first_weight[layer] + j * fan_in
            total = net.weights[biases + j]
            for i in range(fan_in):
                total += net.weights[row + i] * units[source + i]
            units[sink + j] = total
        if layer == layers - 1:
            return
        if net.activation == TANH:
            for j in range(sink, sink + fan_out):
                units[j] = _tanh(units[j])
        else:
            for j in range(sink, sink + fan_out):
                units[j] = f32(0) if units[j] < 0 else units[j]


@inlined
def _apply_head(net: Network, scratch: Scratch, targets: Floats, row: int) -> float:
    """Sets the output deltas and returns the row's loss."""
    loss = 0.0
    for j in range(net.widths[-1]):
        unit = net.first_unit[-2] + j
        raw, target = scratch.units[unit], targets[row, j]
        if net.head == LABELS:
            scratch.deltas[unit] = (_tanh(raw / f32(2)) + f32(1)) / f32(2) - target
            loss += np.logaddexp(f32(0), raw) - target * raw
        else:
            prediction = _tanh(raw) if net.head == VALUE else raw
            slope = f32(1) - prediction * prediction if net.head == VALUE else f32(1)
            scratch.deltas[unit] = (prediction - target) * slope
            loss += (prediction - target) ** 2 / 2
    return loss


@inlined
def _backward(net: Network, scratch: Scratch) -> None:
    """Adds one row's gradient."""
    units, deltas, gradient = scratch
    for layer in range(len(net.widths) - 2, -1, -1):
        fan_in, fan_out = net.widths[layer], net.widths[layer + 1]
        source, sink = net.first_unit[layer], net.first_unit[layer + 1]
        biases = net.first_weight[layer] + fan_in * fan_out
        for i in range(source, sink):
            deltas[i] = 0
        for j in range(fan_out):
            delta = deltas[sink + j]
            if delta == 0:  # Half of all ReLU units.
                continue
            row = net.first_weight[layer] + j * fan_in
            gradient[biases + j] += delta
            for i in range(fan_in):
                gradient[row + i] += delta * units[source + i]
            if layer > 0:
                for i in range(fan_in):
                    deltas[source + i] += delta * net.weights[row + i]
        for i in range(source, sink):
            slope = f32(1) - units[i] * units[i] if net.activation == TANH else f32(units[i] > 0)
            deltas[i] *= slope


@inlined
def _average(gradient: Floats, weights: Floats, rows: int, weight_decay: float) -> None:
    if rows > 1 or weight_decay:
        share, decay = f32(1 / rows), f32(weight_decay)
        for i in range(u64(len(weights))):
            gradient[i] = gradient[i] * share + decay * weights[i]


@inlined
def _sgd(weights: Floats, gradient: Floats, rule: Rule) -> None:
    for i in range(u64(len(weights))):
        weights[i] -= f32(rule.lr) * gradient[i]
        gradient[i] = 0


@inlined
def _adam(
    weights: Floats, gradient: Floats, moments: Moments, rule: Rule, bias: tuple[float, float]
) -> None:
    rate1, rate2 = f32(1 - rule.beta1), f32(1 - rule.beta2)
    step, unbias, eps = f32(rule.lr / bias[0]), f32(1 / np.sqrt(bias[1])), f32(rule.eps)
    amsgrad = len(moments.peak_square) > 0
    for i in range(u64(len(weights))):
        mean = moments.mean[i] + rate1 * (gradient[i] - moments.mean[i])
        square = moments.square[i] + rate2 * (gradient[i] * gradient[i] - moments.square[i])
        moments.mean[i] = mean = f32(0) if abs(mean) < NEGLIGIBLE else mean
        moments.square[i] = square = f32(0) if square < NEGLIGIBLE else square
        if amsgrad:
            moments.peak_square[i] = square = max(square, moments.peak_square[i])
        weights[i] -= step * mean / (np.sqrt(square) * unbias + eps)
        gradient[i] = 0
