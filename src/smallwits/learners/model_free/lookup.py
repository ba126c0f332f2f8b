"""The same rollout, compiled, for a round that has more moves than its game has positions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import State
from smallwits.learners.model_free.decisions import Round
from smallwits.runtime.jit import jit
from smallwits.solvers.graph import StateGraph

RANDOM, OWN, OPPONENT = range(3)


def play_by_lookup(
    graph: StateGraph,
    policy: Callable[[State], Tensor],
    opponent: Callable[[State], Tensor] | None,
    seats: Tensor,
    openings: Tensor,
    dice: Tensor,
) -> Round:
    nodes = torch.arange(len(graph))
    weights = [graph.legal, policy(nodes), *([opponent(nodes)] if opponent else [])]
    totals = torch.stack([part.float() for part in weights]).cumsum(2)
    rules = graph.children.numpy(), graph.players.numpy(), graph.is_finished.numpy()
    made, ends = _play(totals.numpy(), rules, seats.numpy(), openings.numpy(), dice.numpy())
    (games, states, moves), outcomes = torch.from_numpy(made), graph.outcome(torch.from_numpy(ends))
    return Round.of(games, states, moves, graph.player(states), outcomes)


@jit()
def _play(
    totals: NDArray[np.float32],
    rules: tuple[NDArray[Any], ...],
    seats: NDArray[np.int64],
    openings: NDArray[np.int64],
    dice: NDArray[np.float32],
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The game, node and move of each of the learner's decisions; and each game's last node."""
    (children, players, finished), count = rules, 0
    made, ends = np.empty((3, dice.size), np.int64), np.empty(len(dice), np.int64)
    for game in range(len(dice)):
        node = ply = 0
        while not finished[node]:
            is_theirs = len(totals) > OPPONENT and players[node] != seats[game]
            who = RANDOM if ply < openings[game] else OPPONENT if is_theirs else OWN
            mark, move = dice[game, ply] * totals[who, node, -1], 0
            for earlier in range(totals.shape[2] - 1):
                move += totals[who, node, earlier] < mark
            if who == OWN:
                made[0, count], made[1, count], made[2, count] = game, node, move
                count += 1
            node, ply = children[node, move], ply + 1
        ends[game] = node
    return made[:, :count], ends
