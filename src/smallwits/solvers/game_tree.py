"""The games that one player's moves allow, against every reply, walked from the opening."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from smallwits.core.game import Game, State, results
from smallwits.solvers import limits
from smallwits.solvers.index import Index

Line: TypeAlias = tuple[int, ...]
"""Moves from the opening, numbered from 0."""


class GameTree:
    """Each unfinished position is a node once, with the first move found to lead there."""

    def __init__(self, game: Game, sign: int, target: int) -> None:
        """It looks for a game in which the player `sign` gets less than `target`."""
        self.game, self.sign, self.target = game, sign, target
        self.index = Index(game.initial(1, "cpu"))
        self.short_line: Line | None = None
        self.edges: list[Tensor] | None = None
        """Each is [2, moves]: from a node to a node. They are kept if this is made a list."""
        self.endings: list[Tensor] | None = None
        """Each is [moves, 3]: a node, a last move and the player's result. Likewise."""
        self._firsts, self._arrivals = list[int](), list[Tensor]()

    def states(self, nodes: Tensor) -> State:
        return self.index.states[nodes]

    def is_own(self, nodes: Tensor) -> Tensor:
        return self.game.player(self.states(nodes)) == self.sign

    def expand(self, nodes: Tensor, choose: Callable[[State], Tensor]) -> Tensor:
        """Gives the new nodes, or sets `short_line`. `choose` masks the player's moves."""
        game, state, own = self.game, self.states(nodes), self.is_own(nodes)
        allowed = game.legal_moves(state).clone()
        if own.any():
            allowed[own] = choose(state[own])
        rows, moves = allowed.nonzero().T
        if not len(rows):
            return nodes[:0]
        after = game.step(state[rows], moves)
        over, got = game.finished(after), self.sign * results(game, after).long()
        for at in (over & (got < self.target)).nonzero()[:1, 0]:
            self.short_line = (*self.line_to(int(nodes[rows[at]])), int(moves[at]))
        if self.endings is not None:
            self.endings.append(torch.stack([nodes[rows[over]], moves[over], got[over]], 1))
        known = len(self.index)
        children = self.index.add(after[~over])
        if self.edges is not None:
            self.edges.append(torch.stack([nodes[rows][~over], children]).int())
        # New nodes are numbered as they arrive, so each one's first arrival sets a record.
        new = torch.arange(known, len(self.index))
        first = torch.searchsorted(children.cummax(0)[0], new)
        self._firsts.append(known)
        self._arrivals.append(torch.stack([nodes[rows], moves], 1)[~over][first].int())
        return new

    def has_cycle(self) -> bool:
        from scipy.sparse import coo_array, csgraph  # Slow to import, and seldom needed.

        if not self.edges:
            return False
        (parents, children), count = torch.cat(self.edges, dim=1).numpy(), len(self.index)
        graph = coo_array((np.ones(len(parents), bool), (parents, children)), (count, count))
        parts = csgraph.connected_components(graph, connection="strong", return_labels=False)
        return bool(parts < count or (parents == children).any())

    def line_to(self, node: int) -> Line:
        moves = []
        while node:
            batch = bisect_right(self._firsts, node) - 1
            node, move = self._arrivals[batch][node - self._firsts[batch]].tolist()
            moves.append(move)
        return tuple(reversed(moves))


def shortest_line(
    game: Game, sign: int, target: int, choose: Callable[[State], Tensor]
) -> Line | None:
    """The shortest game in which the player gets less than `target`."""
    tree, waiting = GameTree(game, sign, target), deque([torch.tensor([0])])
    while waiting and not tree.short_line:
        if len(new := tree.expand(waiting.popleft(), choose)):
            waiting += new.split(limits.chunk_size(game))
    return tree.short_line


def only_choice(moves: Tensor) -> Tensor:
    """[batch, moves]: cleared wherever there are several, to leave the moves that are certain."""
    return moves & (moves.sum(1, keepdim=True) == 1)


def positions_along(game: Game, line: Line) -> State:
    """The opening, and the position after each move."""
    states = [game.initial(1, "cpu")]
    for move in line:
        states.append(game.step(states[-1].clone(), torch.tensor([move])))
    return torch.cat(states)
