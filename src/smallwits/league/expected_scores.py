"""Works out the expected score between two policies in a small game, with no game played."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.runtime.progress import counting
from smallwits.solvers.levels import DRAW, ILLEGAL, Levels


def expected_scores(
    levels: Levels, shares: NDArray[np.float64], policies: Sequence[NDArray[np.float32]]
) -> NDArray[np.float64]:
    """[agents, agents]: the row's mean score against the column, over both seats.

    `shares[n]` of the games start with n random moves. Each policy is [nodes, moves].
    """
    states, count = levels.index.states, len(policies)
    children, players = (
        levels.moves(states).nodes.numpy(),
        levels.game.player(states).long().numpy(),
    )
    start, results = _after_openings(children, shares), np.zeros((count, count))
    with counting("Working out the pairings", count * (count - 1), "games") as add:
        for x, o in permutations(range(count), 2):
            results[x, o] = _result_for_x(children, players, start, policies[x], policies[o])
            add(1)
    return 0.5 + (results - results.T) / 4


def _after_openings(
    children: NDArray[np.int64], shares: NDArray[np.float64]
) -> NDArray[np.float64]:
    """[nodes]: the chance that the agents take over in each position.

    As in `random_openings`, a random move that would end the game is not made.
    """
    nodes, moves = (children != ILLEGAL).nonzero()
    targets = np.where(children[nodes, moves] < 0, nodes, children[nodes, moves])
    chances = 1 / np.bincount(nodes)[nodes]
    start, here = np.zeros(len(children)), np.eye(1, len(children))[0]
    for share in shares:
        start += share * here
        here = np.bincount(targets, here[nodes] * chances, len(children))
    return start


@jit(nogil=True)
def _result_for_x(
    children: NDArray[np.int64],
    players: NDArray[np.int64],
    start: NDArray[np.float64],
    x: NDArray[np.float32],
    o: NDArray[np.float32],
) -> float:
    reached, result = start.copy(), 0.0
    for node in range(len(children)):  # Every move leads to a later node.
        if not reached[node]:
            continue
        policy = x[node] if players[node] > 0 else o[node]
        total = policy.sum()
        if not total:  # The mover forfeits.
            result -= players[node] * reached[node]
        for move, child in enumerate(children[node]):
            if policy[move] and child >= 0:
                reached[child] += reached[node] * policy[move] / total
            elif policy[move]:
                result += reached[node] * policy[move] / total * (child - DRAW)
    return result
