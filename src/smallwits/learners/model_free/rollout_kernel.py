"""Plays a model-free learner's games in Numba, for a game with all its positions enumerated."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.solvers.graph import GraphArrays

Integers: TypeAlias = NDArray[np.int64]

RANDOM, LEARNER, OPPONENT = range(3)
"""The policies along the first axis of `cumulative`. In self-play the last is absent."""


@jit()
def play_on_graph(
    graph: GraphArrays,
    cumulative: NDArray[np.float32],
    seats: Integers,
    opening_lengths: Integers,
    uniforms: NDArray[np.float32],
) -> tuple[Integers, Integers, Integers, Integers]:
    """Play one game after another. The last three arguments are those of a `GameSetups`.

    `cumulative`, [policies, nodes, moves], holds the running sums of each policy's move weights.
    Returns the game, node and move of each of the learner's decisions, and each game's final node.
    """
    games = np.empty(uniforms.size, np.int64)
    nodes, moves = np.empty_like(games), np.empty_like(games)
    final_nodes, count = np.empty(len(uniforms), np.int64), 0
    has_opponent = len(cumulative) > OPPONENT
    for game in range(len(uniforms)):
        node = ply = 0
        while not graph.is_finished[node]:
            is_opponents_turn = has_opponent and graph.players[node] != seats[game]
            policy = OPPONENT if is_opponents_turn else LEARNER
            if ply < opening_lengths[game]:
                policy = RANDOM
            threshold, move = uniforms[game, ply] * cumulative[policy, node, -1], 0
            for earlier in range(cumulative.shape[2] - 1):
                move += cumulative[policy, node, earlier] < threshold
            if policy == LEARNER:
                games[count], nodes[count], moves[count] = game, node, move
                count += 1
            node, ply = graph.children[node, move], ply + 1
        final_nodes[game] = node
    return games[:count], nodes[:count], moves[:count], final_nodes
