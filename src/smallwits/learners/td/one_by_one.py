"""Online TD with `parallel_games=1` as one Numba loop: play a game by look-up, then learn from it.

PyTorch's overhead would dominate rounds of a single game. This only speeds up `OnlineTD`, which
keeps checking that the two learn the same.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy import float32 as f32
from numpy.typing import NDArray

from smallwits.optim.compiled.dense_kernels import (
    WORK_PER_CALL,
    Floats,
    Trainable,
    TrainingRows,
    update_in_batches,
    value_of,
)
from smallwits.runtime.jit import jit
from smallwits.solvers.graph import GraphArrays

Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

BELOW_ANY_SCORE = f32(-9)

inlined = njit(forceinline=True, _nrt=False)


class EncodedGraph(NamedTuple):
    """A state graph, with the network's input for each node."""

    rules: GraphArrays
    inputs: Floats
    """[distinct inputs, width]"""
    input_of_node: Integers
    sides: Floats
    """[nodes]: the sign that turns the network's output into a value for X."""


class NoiseArrays(NamedTuple):
    """A `rollout.Noise`, as NumPy arrays."""

    explores: Flags
    move_noise: Floats
    rounding: Floats


class TDSettings(NamedTuple):
    """The keys of `OnlineTD` that the kernel needs. `best_next` is True for that `target`."""

    best_next: bool
    td_lambda: float
    discount: float
    finished_by_rules: bool
    update_per_error: float
    update_floor: float
    error_tolerance: float


class ValueCache(NamedTuple):
    """The network's latest output for each distinct input, valid until the next update."""

    values: Floats
    steps: Integers
    """How many updates had been made when each value was computed."""
    activations: Floats
    """Scratch space for the forward pass."""


PLY = np.dtype([("node", "i8"), ("value", "f4"), ("best", "f4"), ("target", "f4")])
"""One move of a game: the node that it led to, that node's value, the value of the best move that
was available, and the node's training target. The values are for X."""


@jit()
def play_and_learn(
    trainable: Trainable,
    graph: EncodedGraph,
    settings: TDSettings,
    noise: NoiseArrays,
    batch_size: int | None,
    outcomes: Floats,
) -> tuple[int, float, int]:
    """Play one game for each entry of `outcomes` and write its result there, learning after each.

    It returns early after about a second of work, so that Ctrl-C is noticed. Returns the number of
    games played, the summed loss, and the number of rows learned.
    """
    plies = np.zeros(noise.explores.shape[1], PLY)
    activations = np.zeros(trainable.net.first_unit[-1], f32)
    inputs = len(graph.inputs)
    cache = ValueCache(np.zeros(inputs, f32), np.full(inputs, -1), activations)
    game, loss, rows = 0, 0.0, 0
    while game < len(outcomes) and (game + rows) * len(trainable.net.weights) <= WORK_PER_CALL:
        explores, move_noise = noise.explores[game], noise.move_noise[game]
        length = _play(trainable, graph, settings, explores, move_noise, plies, cache)
        outcomes[game] = graph.rules.outcomes[plies[length - 1].node]
        _set_targets(plies[:length], outcomes[game], settings)
        examples = _training_rows(plies[:length], graph, settings, noise.rounding[game])
        size = 1 if batch_size is None else batch_size
        batches = (len(examples.features) + size - 1) // size
        loss += update_in_batches(trainable, examples, batch_size, (0, batches))
        game, rows = game + 1, rows + len(examples.features)
    return game, loss, rows


@inlined
def _play(
    trainable: Trainable,
    graph: EncodedGraph,
    settings: TDSettings,
    explores: Flags,
    move_noise: Floats,
    plies: NDArray[np.void],
    cache: ValueCache,
) -> int:
    """Play one game, record it in `plies`, and return its number of moves."""
    rules = graph.rules
    node = ply = 0
    while not rules.is_finished[node]:
        made, player = plies[ply], rules.players[node]
        top_score = best_value = BELOW_ANY_SCORE
        needs_values = not explores[ply] or settings.best_next or settings.update_per_error > 0
        for move in range(rules.children.shape[1]):
            if rules.legal[node, move]:
                child, value = rules.children[node, move], f32(0)
                if settings.finished_by_rules and rules.is_finished[child]:
                    value = rules.outcomes[child]
                elif needs_values:
                    value = _value(trainable, graph, child, cache)
                score = move_noise[ply, move] - f32(1) if explores[ply] else value * player
                # Unlike `>`, this picks a move even if the network gives NaN, so the game ends.
                if not score <= top_score:
                    top_score, made.node, made.value = score, child, value
                best_value = max(best_value, value * player)
        made.best, node, ply = best_value * player, made.node, ply + 1
    return ply


@inlined
def _value(trainable: Trainable, graph: EncodedGraph, node: int, cache: ValueCache) -> f32:
    """The network's value of a node, for X."""
    row = graph.input_of_node[node]
    if cache.steps[row] != trainable.steps[0]:
        cache.steps[row] = trainable.steps[0]
        cache.values[row] = value_of(trainable.net, graph.inputs[row], cache.activations)
    return cache.values[row] * graph.sides[node]


@inlined
def _set_targets(plies: NDArray[np.void], outcome: f32, settings: TDSettings) -> None:
    """Compute the same targets as `ValueLearner.targets`, from the last move back to the first."""
    plies[-1].target = outcome
    for ply in range(len(plies) - 2, -1, -1):
        reply = plies[ply + 1]
        next_value = reply.target
        if settings.best_next:
            share = settings.td_lambda if reply.value == reply.best else 0.0
            next_value = reply.best + share * (next_value - reply.best)
        plies[ply].target = settings.discount * next_value


@njit
def _training_rows(
    plies: NDArray[np.void], graph: EncodedGraph, settings: TDSettings, rounding: Floats
) -> TrainingRows:
    """One row for each update that a position of the game earns, as in `OnlineTD.play_round`."""
    updates, total = np.zeros(len(plies), np.int64), 0
    for ply, made in enumerate(plies):
        if not (settings.finished_by_rules and graph.rules.is_finished[made.node]):
            error = 1.0 if np.isnan(made.target - made.value) else abs(made.target - made.value)
            excess = max(error - settings.error_tolerance, 0.0)
            expected_updates = settings.update_floor + settings.update_per_error * excess
            updates[ply] = expected_updates + rounding[ply]
            total += updates[ply]
    rows = TrainingRows(np.empty((total, graph.inputs.shape[1]), f32), np.empty((total, 1), f32))
    row = 0
    for ply, made in enumerate(plies):
        for _ in range(updates[ply]):
            for i, feature in enumerate(graph.inputs[graph.input_of_node[made.node]]):
                rows.features[row, i] = feature
            rows.targets[row, 0] = made.target * graph.sides[made.node]
            row += 1
    return rows
