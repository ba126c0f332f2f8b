"""A batch of MCTS trees, in Numba. It knows no rules: mcts.py tells it about each new position.

Statistics are stored for each move, from the side of the player who makes that move.

A move whose result is certain has a *proof*: 0 for a draw, `WIN_NOW - n` for a win that takes n
more moves, and the negative of that for a loss. So a greater proof is always a better result.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

WIN_NOW = 30_000
UNPROVEN, ILLEGAL = WIN_NOW + 1, -WIN_NOW - 1
"""Stored in place of a proven result, for an uncertain move and for an illegal move."""

kernel = jit(nogil=True, fastmath=True, error_model="numpy")

NODE = np.dtype(
    [("parent", "i4"), ("move", "i4"), ("player", "f4"), ("estimate", "f4"), ("value", "f4")]
)
"""A position. `estimate` is the network's value and `value` the search's, both for `player`."""
MOVE = np.dtype(
    [("prior", "f4"), ("visits", "f4"), ("value", "f4"), ("child", "i2"), ("proof", "i2")]
)
"""A move from a position. `child` is the node that it leads to, or 0 if there is none yet."""
COUNT = np.dtype([("simulations_left", "i4"), ("nodes", "i4"), ("waiting", "i4")])
"""A tree's counters. `waiting` is the leaf that its paused simulation needs evaluated, or 0."""
TRIALS_PER_PREFETCH = 16
"""How many trial simulations may be spent on finding each node to prefetch."""


class Counters(Protocol):
    """One record of `COUNT`. Numba reads a record's fields as attributes."""

    simulations_left: int
    nodes: int
    waiting: int


class SearchSettings(NamedTuple):
    """conf/player/search.yaml explains each setting."""

    c_puct: float = 1.5
    fpu_reduction: float = 0.1
    root_floor: float = 0.25
    trusted_visit_ratio: float = 3.0
    visit_bonus: float = 0.1


class Trees(NamedTuple):
    nodes: NDArray[np.void]
    """[trees, nodes] of NODE. Node 0 is the root. A node's player is 0 until it is evaluated."""
    moves: NDArray[np.void]
    """[trees, nodes, moves] of MOVE."""
    counts: NDArray[np.void]
    """[trees] of COUNT."""

    @classmethod
    def empty(cls, trees: int, simulations: int, spare: int, moves: int) -> "Trees":
        """`spare` is extra room in each tree, for prefetched nodes that are never visited."""
        shape, counts = (trees, 1 + simulations + spare), np.zeros(trees, COUNT)
        counts["simulations_left"], counts["nodes"] = simulations, 1
        return cls(np.zeros(shape, NODE), np.zeros((*shape, moves), MOVE), counts)


@kernel
def select(trees: Trees, prefetch: int, settings: SearchSettings) -> NDArray[np.int64]:
    """Run simulations in each tree until one reaches a position that has not been evaluated.

    Returns those leaves, and up to `prefetch` more for each tree, as [4, leaves]: the tree, the new
    node, its parent and the move. An empty result means that every search is complete.
    """
    leaves, asked = np.empty((4, len(trees.nodes) * (1 + prefetch)), np.int64), 0
    for tree, count in enumerate(trees.counts):
        nodes, moves, known = trees.nodes[tree], trees.moves[tree], count.nodes
        # Finish the last simulation. If none is waiting, this only recomputes the root's value.
        _back_up(nodes, moves, count.waiting)
        while count.nodes == known and count.simulations_left and _proof(moves[0]) == UNPROVEN:
            count.simulations_left -= 1
            node, move = _descend(nodes, moves, settings)
            if moves[node, move].proof != UNPROVEN:  # A proven draw, which needs no expansion.
                _back_up(nodes, moves, node)
            elif moves[node, move].child:  # The child was prefetched.
                _back_up(nodes, moves, moves[node, move].child)
            else:
                count.waiting = moves[node, move].child = _add_node(nodes, count, node, move)
        if count.nodes == known:
            count.waiting = 0
        elif prefetch:
            _prefetch(nodes, moves, count, prefetch, settings)
        for new in range(known, count.nodes):
            moves[nodes[new].parent, nodes[new].move].child = new
            leaves[0, asked], leaves[1, asked] = tree, new
            leaves[2, asked], leaves[3, asked] = nodes[new].parent, nodes[new].move
            asked += 1
    return leaves[:, :asked].copy()


@kernel
def fill(
    trees: Trees,
    leaves: NDArray[np.int64],
    players: NDArray[np.float32],
    proofs: NDArray[np.int16],
    priors: NDArray[np.float32],
    estimates: NDArray[np.float32],
) -> None:
    """Store the evaluations of new leaves. They take effect only when a simulation visits them."""
    for row in range(len(players)):
        tree, new = leaves[0, row], leaves[1, row]
        node, moves = trees.nodes[tree, new], trees.moves[tree, new]
        node.player, node.estimate = players[row], estimates[row]
        for move in range(len(moves)):
            moves[move].proof, moves[move].prior = proofs[row, move], priors[row, move]


@kernel
def _prefetch(
    nodes: NDArray[np.void],
    moves: NDArray[np.void],
    count: Counters,
    prefetch: int,
    settings: SearchSettings,
) -> None:
    """Add up to `prefetch` nodes that the next simulations will probably need.

    They are found by simulating on a copy of the tree, where each leaf that has not been evaluated
    is assumed to have its parent's value.
    """
    most = min(count.nodes + prefetch, len(nodes) - count.simulations_left)
    trial_nodes, trial_moves = nodes[:most].copy(), moves[:most].copy()
    node, move = nodes[count.waiting].parent, nodes[count.waiting].move
    for _ in range(min(count.simulations_left, TRIALS_PER_PREFETCH * prefetch)):
        chosen = trial_moves[node, move]
        if chosen.proof == UNPROVEN and not chosen.child:
            if count.nodes >= most:
                return
            chosen.child = _add_node(nodes, count, node, move)
        if chosen.proof == UNPROVEN and nodes[chosen.child].player:
            node = chosen.child
        elif chosen.proof == UNPROVEN and chosen.visits == 1:
            chosen.value = trial_nodes[node].value
        _back_up(trial_nodes, trial_moves, node)
        if _proof(trial_moves[0]) != UNPROVEN:
            return
        node, move = _descend(trial_nodes, trial_moves, settings)


@kernel
def _add_node(nodes: NDArray[np.void], count: Counters, parent: int, move: int) -> int:
    new = count.nodes
    nodes[new].parent, nodes[new].move, count.nodes = parent, move, new + 1
    return new


@kernel
def _descend(
    nodes: NDArray[np.void], moves: NDArray[np.void], settings: SearchSettings
) -> tuple[int, int]:
    """Follow PUCT from the root, counting visits, to a new or proven move: (node, move)."""
    node = 0
    while True:
        move = _best_by_puct(moves[node], nodes[node].value, node == 0, settings)
        chosen = moves[node, move]
        chosen.visits += 1
        if chosen.visits == 1 or chosen.proof != UNPROVEN or not nodes[chosen.child].player:
            return node, move
        node = chosen.child


@kernel
def _best_by_puct(
    moves: NDArray[np.void], average: float, at_root: bool, settings: SearchSettings
) -> int:
    total, floor = 0.0, settings.root_floor if at_root else 0.0
    for move in moves:
        total += move.visits
    scale, best, most = np.sqrt(max(total, 1.0)), 0, -1e9
    for index, move in enumerate(moves):
        if move.proof < 0:
            continue
        tried = move.visits or move.proof == 0
        value = move.value if tried else average - settings.fpu_reduction
        puct_score = value + settings.c_puct * move.prior * scale / (1 + move.visits)
        if move.visits < floor * scale:  # Every root move is owed a minimum of visits.
            puct_score += 1e3
        if puct_score > most:
            best, most = index, puct_score
    return best


@kernel
def _proof(moves: NDArray[np.void]) -> int:
    """A position's certain result, or UNPROVEN. It is certain if a move wins or all are proven."""
    best, unsolved = ILLEGAL, False
    for move in moves:
        unsolved |= move.proof == UNPROVEN
        if move.proof != UNPROVEN:
            best = max(best, move.proof)
    return UNPROVEN if unsolved and best <= 0 else best


@kernel
def _back_up(nodes: NDArray[np.void], moves: NDArray[np.void], node: int) -> None:
    """Update values and proven results from `node` up to the root.

    Each value is recomputed from the node's moves, and not kept as a running mean, so that a move
    that is proven to lose drops out of the average.
    """
    while True:
        here, proof = nodes[node], _proof(moves[node])
        total, visits, at_least = here.estimate, 1.0, -1.0
        for move in moves[node]:
            if move.proof >= 0:
                total, visits = total + move.visits * move.value, visits + move.visits
            if move.proof == 0:
                at_least = 0.0
        here.value = max(total / visits, at_least) if proof == UNPROVEN else np.sign(proof)
        if node == 0:
            return
        node, side = here.parent, int(here.player * nodes[here.parent].player)
        moves[node, here.move].value = side * here.value
        if proof != UNPROVEN:
            moves[node, here.move].proof = side * (proof - np.sign(proof))
