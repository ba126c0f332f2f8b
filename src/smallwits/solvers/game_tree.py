"""Explores the games that an agent can play: its own moves in one seat, against every reply.

The audit, `prove` and the refutation and correction learners all use it. It needs only the rules,
and no solver. A caller picks an order, and expands the nodes that it yields:

    tree = GameTree(game, sign)
    for level in tree.breadth_first():
        for nodes in tree.batches(level):
            tree.expand(nodes, choose)
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from smallwits.core.game import FORFEIT, Game, State, results
from smallwits.solvers import limits
from smallwits.solvers.index import Index, first_places
from smallwits.solvers.symmetry import Symmetry

Line: TypeAlias = tuple[int, ...]
"""A sequence of moves from the opening position. Moves count from 0; the last may be FORFEIT."""
Choose: TypeAlias = Callable[[State], Tensor]
"""Maps positions where the agent is to move to a [batch, moves] mask of the moves to follow."""


class Endings(NamedTuple):
    """Moves that end the game. Each field has one entry per move."""

    parents: Tensor
    """The node in which the move is made."""
    moves: Tensor
    results: Tensor
    """For the agent: +1, 0 or -1."""


class Steps(NamedTuple):
    """Moves that do not end the game. Each field has one entry per move."""

    parents: Tensor
    moves: Tensor
    after: State


class Expansion(NamedTuple):
    """What `GameTree.expand` found in a batch of nodes."""

    endings: Endings
    parents: Tensor
    """For each move that does not end the game, the node that it leaves."""
    children: Tensor
    """For each such move, the node that it leads to."""
    new: Tensor
    """The children that were not in the tree before."""


class GameTree:
    """The unfinished positions reached so far, one node for each. Node 0 is the opening."""

    def __init__(self, game: Game, sign: int, symmetry: Symmetry | None = None) -> None:
        """`sign` is the agent's seat: +1 for X, -1 for O.

        With a `symmetry`, equivalent positions share a node. The path to a node is then not a
        playable game, so paths are not recorded and `line_to` is unavailable.
        """
        self.game, self.sign, self.symmetry = game, sign, symmetry
        self.index = Index(game.initial(1, "cpu"))
        self._arrivals: list[Tensor] = []
        """For each call of `add`, [new nodes, 2]: the parent and move that first led to each."""
        self._first_nodes: list[int] = []
        """For each call of `add`, the number of its first new node."""

    def states(self, nodes: Tensor) -> State:
        return self.index.states.index_select(0, nodes)

    def is_own(self, nodes: Tensor) -> Tensor:
        """[nodes]: True where the agent is to move."""
        return self.game.player(self.states(nodes)) == self.sign

    def breadth_first(self) -> Iterator[Tensor]:
        """Yields the opening, then on each iteration the nodes added since the previous one."""
        done = 0
        while done < len(self.index):
            level, done = torch.arange(done, len(self.index)), len(self.index)
            yield level

    def depth_first(self, nodes: Tensor, batch_size: Callable[[], int]) -> Iterator[Tensor]:
        """Yields batches of `nodes` and of the nodes that the caller adds, the newest first.

        This order reaches the ends of games early, and needs little memory on a wide board.
        """
        generator, stack = torch.Generator().manual_seed(0), [nodes] if len(nodes) else []
        while stack:
            size, nodes = batch_size(), stack.pop()
            while stack and len(nodes) < size:
                nodes = torch.cat([stack.pop(), nodes])
            if len(nodes) > size:
                stack.append(nodes[:-size])
            known = len(self.index)
            yield nodes[-size:]
            if added := len(self.index) - known:
                # Unshuffled, the search would stay among games that use the highest move numbers.
                stack.append(known + torch.randperm(added, generator=generator))

    def batches(self, nodes: Tensor) -> tuple[Tensor, ...]:
        """Splits nodes into batches that are small enough to expand at once."""
        return nodes.split(limits.chunk_size(self.game))

    def expand(self, nodes: Tensor, choose: Choose) -> Expansion:
        """Follows the agent's chosen moves and all of its opponent's, and adds the new nodes."""
        endings, steps = self.follow(nodes, choose)
        known, children = len(self.index), self.add(steps)
        return Expansion(endings, steps.parents, children, torch.arange(known, len(self.index)))

    def follow(self, nodes: Tensor, choose: Choose) -> tuple[Endings, Steps]:
        """The first half of `expand`. It changes nothing, so several threads may run it at once."""
        game, state = self.game, self.states(nodes)
        allowed, own = game.legal_moves(state).clone(), game.player(state) == self.sign
        if own.any():
            allowed[own] = choose(state[own])
        rows, moves = allowed.nonzero().T
        if not len(rows):  # A game's rules need not accept an empty batch.
            return Endings(rows, moves, rows), Steps(rows, moves, state[:0])
        parents, after = nodes[rows], game.step(state[rows], moves)
        over, outcomes = game.finished(after), results(game, after).long()
        endings = Endings(parents[over], moves[over], self.sign * outcomes[over])
        after = after[~over]
        if self.symmetry is not None and len(after):
            after = self.symmetry.representative(after)[0]
        return endings, Steps(parents[~over], moves[~over], after)

    def add(self, steps: Steps) -> Tensor:
        """The second half of `expand`. Gives the node that each step leads to."""
        known, children = len(self.index), self.index.add(steps.after)
        if self.symmetry is None:
            first = torch.from_numpy(first_places(children.numpy(), len(self.index), known))
            self._first_nodes.append(known)
            self._arrivals.append(torch.stack([steps.parents[first], steps.moves[first]], 1).int())
        return children

    def line_to(self, node: int) -> Line:
        """The moves by which the walk first reached a node."""
        moves = []
        while node:
            batch = bisect_right(self._first_nodes, node) - 1
            node, move = self._arrivals[batch][node - self._first_nodes[batch]].tolist()
            moves.append(move)
        return tuple(reversed(moves))

    def line_below(self, target: int, endings: Endings) -> Line | None:
        """The moves of a game that ends in one of `endings` with the agent below `target`."""
        below = (endings.results < target).nonzero()[:, 0]
        if not len(below):
            return None
        return *self.line_to(int(endings.parents[below[0]])), int(endings.moves[below[0]])


def shortest_line(
    game: Game,
    sign: int,
    target: int,
    choose: Choose,
    forfeits: Callable[[State], Tensor] | None = None,
) -> Line | None:
    """The shortest game in which the agent in seat `sign` gets less than `target`.

    `forfeits` marks the positions in which the agent gives no move, which is below any target.
    """
    tree = GameTree(game, sign)
    for level in tree.breadth_first():
        for nodes in tree.batches(level):
            if line := tree.line_below(target, tree.expand(nodes, choose).endings):
                return line
            if forfeits:
                for node in nodes[tree.is_own(nodes) & forfeits(tree.states(nodes))][:1].tolist():
                    return *tree.line_to(node), FORFEIT
    return None


def has_cycle(edges: Tensor, nodes: int) -> bool:
    """Whether a directed graph has a cycle. `edges` is [2, edges]: the parents and the children."""
    from scipy.sparse import coo_array, csgraph  # Slow to import, and seldom needed.

    parents, children = edges.numpy()
    graph = coo_array((np.ones(len(parents), bool), (parents, children)), (nodes, nodes))
    components = csgraph.connected_components(graph, connection="strong", return_labels=False)
    return bool(components < nodes or (parents == children).any())


def only_choice(moves: Tensor) -> Tensor:
    """Keeps the rows of a [batch, moves] mask that have exactly one move, and clears the rest."""
    return moves & (moves.sum(1, keepdim=True) == 1)


def positions_along(game: Game, line: Line) -> State:
    """The opening, and the position after each move of `line`."""
    states = [game.initial(1, "cpu")]
    for move in line:
        before = states[-1].clone()
        states.append(before if move == FORFEIT else game.step(before, torch.tensor([move])))
    return torch.cat(states)
