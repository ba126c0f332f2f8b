"""The bookkeeping of a batch of search trees. It is told about positions, and knows no rules.

Statistics belong to moves, and are from the side of the player who makes the move. A result that is
certain is a proof: 0 for a draw, or +-(SOON less the moves that it takes) for a win or a loss.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit

SOON = 30_000
OPEN, ILLEGAL = SOON + 1, -SOON - 1
"""In place of a proof."""

kernel = jit(nogil=True, fastmath=True, error_model="numpy")

NODE = np.dtype(
    [("parent", "i4"), ("move", "i4"), ("player", "f4"), ("estimate", "f4"), ("value", "f4")]
)
MOVE = np.dtype(
    [("prior", "f4"), ("visits", "f4"), ("value", "f4"), ("child", "i2"), ("proof", "i2")]
)
COUNT = np.dtype([("simulations_left", "i4"), ("nodes", "i4"), ("waiting", "i4")])
"""`waiting` is the node at which the latest simulation stopped, for want of its value."""
TRIALS = 16
"""Simulations that foresight may try for each node that it is to find."""


class SearchSettings(NamedTuple):
    """conf/player/search.yaml explains each."""

    c_puct: float = 1.5
    fpu_reduction: float = 0.1
    root_floor: float = 0.25
    trusted_visit_ratio: float = 3.0
    visit_bonus: float = 0.1


class Trees(NamedTuple):
    nodes: NDArray[np.void]
    """[trees, nodes] of NODE. Node 0 is the root. A node's player is 0 until it is filled."""
    moves: NDArray[np.void]
    """[trees, nodes, moves] of MOVE."""
    counts: NDArray[np.void]
    """[trees] of COUNT."""

    @classmethod
    def empty(cls, trees: int, simulations: int, spare: int, moves: int) -> "Trees":
        """With room for `spare` nodes that are filled in vain."""
        shape, counts = (trees, 1 + simulations + spare), np.zeros(trees, COUNT)
        counts["simulations_left"], counts["nodes"] = simulations, 1
        return cls(np.zeros(shape, NODE), np.zeros((*shape, moves), MOVE), counts)


@kernel
def select(trees: Trees, foresight: int, settings: SearchSettings) -> NDArray[np.int64]:
    """Simulates in each tree until it needs a new node. Gives tree, node, parent and move for each.

    Up to `foresight` more nodes a tree are asked for, which later simulations will probably need.
    """
    leaves, asked = np.empty((4, len(trees.nodes) * (1 + foresight)), np.int64), 0
    for tree, count in enumerate(trees.counts):
        nodes, moves, known = trees.nodes[tree], trees.moves[tree], count.nodes
        _back_up(nodes, moves, count.waiting)  # With none waiting, the root is only refreshed.
        while count.nodes == known and count.simulations_left and _proof(moves[0]) == OPEN:
            count.simulations_left -= 1
            node, move = _descend(nodes, moves, settings)
            if moves[node, move].proof != OPEN:  # A certain draw, with nothing more to learn.
                _back_up(nodes, moves, node)
            elif moves[node, move].child:
                _back_up(nodes, moves, moves[node, move].child)
            else:
                count.waiting = moves[node, move].child = _add_node(nodes, count, node, move)
        if count.nodes == known:
            count.waiting = 0
        elif foresight:
            _foresee(nodes, moves, count, foresight, settings)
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
    """Notes what is known of new nodes. A node counts for nothing until a simulation reaches it."""
    for row in range(len(players)):
        tree, new = leaves[0, row], leaves[1, row]
        node, moves = trees.nodes[tree, new], trees.moves[tree, new]
        node.player, node.estimate = players[row], estimates[row]
        for move in range(len(moves)):
            moves[move].proof, moves[move].prior = proofs[row, move], priors[row, move]


@kernel
def _foresee(
    nodes: NDArray[np.void],
    moves: NDArray[np.void],
    count: Any,
    foresight: int,
    settings: SearchSettings,
) -> None:
    """Adds the nodes that a copy of the search asks for, if each is worth what its parent is."""
    most = min(count.nodes + foresight, len(nodes) - count.simulations_left)
    trial_nodes, trial_moves = nodes[:most].copy(), moves[:most].copy()
    node, move = nodes[count.waiting].parent, nodes[count.waiting].move
    for _ in range(min(count.simulations_left, TRIALS * foresight)):
        chosen = trial_moves[node, move]
        if chosen.proof == OPEN and not chosen.child:
            if count.nodes >= most:
                return
            chosen.child = _add_node(nodes, count, node, move)
        if chosen.proof == OPEN and nodes[chosen.child].player:
            node = chosen.child
        elif chosen.proof == OPEN and chosen.visits == 1:
            chosen.value = trial_nodes[node].value
        _back_up(trial_nodes, trial_moves, node)
        if _proof(trial_moves[0]) != OPEN:
            return
        node, move = _descend(trial_nodes, trial_moves, settings)


@kernel
def _add_node(nodes: NDArray[np.void], count: Any, parent: int, move: int) -> int:
    new: int = count.nodes
    nodes[new].parent, nodes[new].move, count.nodes = parent, move, new + 1
    return new


@kernel
def _descend(
    nodes: NDArray[np.void], moves: NDArray[np.void], settings: SearchSettings
) -> tuple[int, int]:
    """Visits moves from the root down, until one is new or certain: that node and move."""
    node = 0
    while True:
        move = _best_by_puct(moves[node], nodes[node].value, node == 0, settings)
        chosen = moves[node, move]
        chosen.visits += 1
        if chosen.visits == 1 or chosen.proof != OPEN or not nodes[chosen.child].player:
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
        if move.visits < floor * scale:
            puct_score += 1e3
        if puct_score > most:
            best, most = index, puct_score
    return best


@kernel
def _proof(moves: NDArray[np.void]) -> int:
    """A position is solved by one winning move, or once no move is open."""
    best, unsolved = ILLEGAL, False
    for move in moves:
        unsolved |= move.proof == OPEN
        if move.proof != OPEN:
            best = max(best, move.proof)
    return OPEN if unsolved and best <= 0 else best


@kernel
def _back_up(nodes: NDArray[np.void], moves: NDArray[np.void], node: int) -> None:
    """Values are averaged afresh, so that a move found to lose leaves no trace in them."""
    while True:
        here, proof = nodes[node], _proof(moves[node])
        total, visits, at_least = here.estimate, 1.0, -1.0
        for move in moves[node]:
            if move.proof >= 0:
                total, visits = total + move.visits * move.value, visits + move.visits
            if move.proof == 0:
                at_least = 0.0
        here.value = max(total / visits, at_least) if proof == OPEN else np.sign(proof)
        if node == 0:
            return
        node, side = here.parent, int(here.player * nodes[here.parent].player)
        moves[node, here.move].value = side * here.value
        if proof != OPEN:
            moves[node, here.move].proof = side * (proof - np.sign(proof))
