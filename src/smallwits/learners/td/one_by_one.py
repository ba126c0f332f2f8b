"""Self-play that learns after every game, as one compiled loop over the state graph.

It does what the learner does with rounds of one game, and a test holds the two equal.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy import float32 as f32
from numpy.typing import NDArray

from smallwits.agents.positions import TabulatedPositions
from smallwits.optim.compiled import WORK_PER_CALL
from smallwits.optim.kernels import Floats, Rows, Trainable, update_in_batches, value_of
from smallwits.runtime.jit import jit

Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

inlined = njit(forceinline=True, _nrt=False)


class Nodes(NamedTuple):
    """The rules and the encoding, by node."""

    children: Integers
    legal: Flags
    players: Floats
    outcomes: Floats
    finished: Flags
    sides: Floats
    input_of: Integers
    inputs: Floats

    @classmethod
    def of(cls, positions: TabulatedPositions) -> "Nodes":
        graph = positions.graph
        rules = graph.children, graph.legal, graph.players, graph.outcomes, graph.is_finished
        encoding = positions.sides, positions.input_of, positions.inputs
        return cls(*(part.contiguous().numpy() for part in (*rules, *encoding)))


class Recipe(NamedTuple):
    """As in conf/learner/td.yaml."""

    best_next: bool
    td_lambda: float
    discount: float
    finished_by_rules: bool
    update_per_error: float
    update_floor: float
    error_tolerance: float


class Memo(NamedTuple):
    """The network's latest value of each input. Symmetric moves lead to the same one."""

    values: Floats
    steps: Integers
    """The updates that had been made by then."""
    units: Floats


MOVE = np.dtype([("node", "i8"), ("value", "f4"), ("best", "f4"), ("target", "f4")])
"""The position that it made, and for X: that one's value, the best on offer, and the target."""


@jit()
def play_and_learn(
    trainable: Trainable,
    nodes: Nodes,
    recipe: Recipe,
    dice: tuple[NDArray[Any], ...],
    batch_size: int | None,
    outcomes: Floats,
) -> tuple[int, float, int]:
    """Fills in `outcomes`, but stops early after much work. Gives games, summed loss and rows."""
    explores, noises, roundings = dice
    moves, units = np.zeros(explores.shape[1], MOVE), np.zeros(trainable.net.first_unit[-1], f32)
    memo = Memo(np.zeros(len(nodes.inputs), f32), np.full(len(nodes.inputs), -1), units)
    game, loss, rows = 0, 0.0, 0
    while game < len(outcomes) and (game + rows) * len(trainable.net.weights) <= WORK_PER_CALL:
        length = _play(trainable, nodes, recipe, explores[game], noises[game], moves, memo)
        outcomes[game] = nodes.outcomes[moves[length - 1].node]
        _set_targets(moves[:length], outcomes[game], recipe)
        lessons = _lessons(moves[:length], nodes, recipe, roundings[game])
        loss += update_in_batches(trainable, lessons, batch_size)
        game, rows = game + 1, rows + len(lessons.features)
    return game, loss, rows


@inlined
def _play(
    trainable: Trainable,
    nodes: Nodes,
    recipe: Recipe,
    explores: Flags,
    noises: Floats,
    moves: NDArray[np.void],
    memo: Memo,
) -> int:
    """Fills `moves`, and gives their number."""
    node = ply = 0
    while not nodes.finished[node]:
        made, player, most, best = moves[ply], nodes.players[node], f32(-9), f32(-9)
        asks = not explores[ply] or recipe.best_next or recipe.update_per_error > 0
        for move in range(nodes.children.shape[1]):
            if nodes.legal[node, move]:
                child, value = nodes.children[node, move], f32(0)
                if recipe.finished_by_rules and nodes.finished[child]:
                    value = nodes.outcomes[child]
                elif asks:
                    value = _value(trainable, nodes, child, memo)
                score = noises[ply, move] - f32(1) if explores[ply] else value * player
                if not score <= most:  # So a NaN too picks a move, and the trainer then sees it.
                    most, made.node, made.value = score, child, value
                best = max(best, value * player)
        made.best, node, ply = best * player, made.node, ply + 1
    return ply


@inlined
def _value(trainable: Trainable, nodes: Nodes, node: int, memo: Memo) -> f32:
    row = nodes.input_of[node]
    if memo.steps[row] != trainable.steps[0]:
        memo.steps[row] = trainable.steps[0]
        memo.values[row] = value_of(trainable.net, nodes.inputs[row], memo.units)
    return memo.values[row] * nodes.sides[node]


@inlined
def _set_targets(moves: NDArray[np.void], outcome: f32, recipe: Recipe) -> None:
    moves[-1].target = outcome
    for ply in range(len(moves) - 2, -1, -1):
        reply = moves[ply + 1]
        onward = reply.target
        if recipe.best_next:
            share = recipe.td_lambda if reply.value == reply.best else 0.0
            onward = reply.best + share * (onward - reply.best)
        moves[ply].target = recipe.discount * onward


@njit
def _lessons(moves: NDArray[np.void], nodes: Nodes, recipe: Recipe, roundings: Floats) -> Rows:
    updates, total = np.zeros(len(moves), np.int64), 0
    for ply, move in enumerate(moves):
        if not (recipe.finished_by_rules and nodes.finished[move.node]):
            error = 1.0 if np.isnan(move.target - move.value) else abs(move.target - move.value)
            excess = max(error - recipe.error_tolerance, 0.0)
            updates[ply] = recipe.update_floor + recipe.update_per_error * excess + roundings[ply]
            total += updates[ply]
    rows = Rows(np.empty((total, nodes.inputs.shape[1]), f32), np.empty((total, 1), f32))
    row = 0
    for ply, move in enumerate(moves):
        for _ in range(updates[ply]):
            for i, feature in enumerate(nodes.inputs[nodes.input_of[move.node]]):
                rows.features[row, i] = feature
            rows.targets[row, 0], row = move.target * nodes.sides[move.node], row + 1
    return rows
