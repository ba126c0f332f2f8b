"""The bookkeeping of a batch of search trees. It is told about positions, and knows no rules.

Statistics belong to moves, and are from the side of the player who makes the move. A result that is
certain is a proof: 0 for a draw, or +-(SOON less the moves that it takes) for a win or a loss.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from smallwits.jit import jit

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


class SearchSettings(NamedTuple):
    """conf/player/search.yaml explains each."""

    c_puct: float = 1.5
    fpu_reduction: float = 0.1
    root_floor: float = 0.25
    trusted_visit_ratio: float = 3.0
    visit_bonus: float = 0.1


class Trees(NamedTuple):
    nodes: NDArray[np.void]
    """[trees, nodes] of NODE. Node 0 is the root, and simulation n may add node n."""
    moves: NDArray[np.void]
    """[trees, nodes, moves] of MOVE."""

    @classmethod
    def empty(cls, trees: int, nodes: int, moves: int) -> "Trees":
        return cls(np.zeros((trees, nodes), NODE), np.zeros((trees, nodes, moves), MOVE))


@kernel
def select(trees: Trees, new: int, settings: SearchSettings) -> NDArray[np.int64]:
    """Walks each unsolved tree down to the move that leads to node `new`: tree, node and move."""
    leaves, count = np.empty((3, len(trees.nodes)), np.int64), 0
    for tree in range(len(trees.nodes)):
        nodes, moves = trees.nodes[tree], trees.moves[tree]
        if _proof(moves[0]) != OPEN:
            continue
        node = 0
        while True:
            move = _best_by_puct(moves[node], nodes[node].value, node == 0, settings)
            chosen = moves[node, move]
            chosen.visits += 1
            if not chosen.child or chosen.proof != OPEN:
                break
            node = chosen.child
        if chosen.proof == OPEN:
            chosen.child, nodes[new].parent, nodes[new].move = new, node, move
            leaves[0, count], leaves[1, count], leaves[2, count] = tree, node, move
            count += 1
        else:  # A certain draw, with nothing more to learn.
            _back_up(nodes, moves, node)
    return leaves[:, :count]


@kernel
def expand(
    trees: Trees,
    new: int,
    which: NDArray[np.int64],
    players: NDArray[np.float32],
    proofs: NDArray[np.int16],
    priors: NDArray[np.float32],
    estimates: NDArray[np.float32],
) -> None:
    """Fills node `new` of some trees, and tells its ancestors."""
    for row, tree in enumerate(which):
        nodes, moves = trees.nodes[tree], trees.moves[tree]
        nodes[new].player, nodes[new].estimate = players[row], estimates[row]
        for move in range(moves.shape[1]):
            moves[new, move].proof, moves[new, move].prior = proofs[row, move], priors[row, move]
        _back_up(nodes, moves, new)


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
