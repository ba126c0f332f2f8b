"""Lists every unfinished position of a game, in an order where each move leads to a later one.

Only positions are stored, which keeps a table small. Each pass over them runs the game's rules
again to find the moves.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor

from smallwits.core.game import Game, State, results
from smallwits.runtime.parallel import in_parallel
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.index import Index
from smallwits.solvers.size import Size, require_size
from smallwits.solvers.symmetry import Symmetry, first_alike

ILLEGAL, O_WINS, DRAW, X_WINS = range(-4, 0)
"""Codes that stand in for a child node, where a move is illegal or ends the game."""
Result = TypeVar("Result")


class Children(NamedTuple):
    """Where each move leads: [batch, moves]."""

    nodes: Tensor
    symmetries: Tensor
    """The symmetry that maps the position after the move to that node's state."""


@dataclass(frozen=True)
class Levels:
    """The positions as numbered nodes, in levels. A move always leads to a later level.

    Symmetric positions share a node, and node 0 is the opening.
    """

    symmetry: Symmetry
    index: Index
    starts: list[int]
    """The first node of each level, followed by the number of nodes."""
    graded: bool
    """Whether every move leads to the very next level, as in games where each move adds a stone."""
    positions: int
    """The number of unfinished positions. Symmetric positions each count."""

    @property
    def game(self) -> Game:
        return self.symmetry.game

    @property
    def reach(self) -> int:
        """A bound on the distance from a node's number to the numbers of its children."""
        spans = zip(self.starts, [*self.starts[2:], self.starts[-1]], strict=False)
        return max(stop - start for start, stop in spans) if self.graded else len(self.index)

    def moves(self, state: State) -> Children:
        """The child nodes of any positions that play can reach."""
        game = self.game
        places, after = _legal_steps(game, state)
        over = game.finished(after)
        ends, goes_on = over.nonzero()[:, 0], (~over).nonzero()[:, 0]
        nodes = places.new_full((len(state) * game.num_moves,), ILLEGAL)
        symmetries = torch.zeros_like(nodes)
        if len(ends):
            nodes[places[ends]] = DRAW + results(game, after.index_select(0, ends)).long()
        if len(goes_on):
            stored, which = self.symmetry.representative(after.index_select(0, goes_on))
            places = places.index_select(0, goes_on)
            nodes.index_copy_(0, places, self.index.nodes(stored))
            symmetries.index_copy_(0, places, which)
        return Children(nodes.view(-1, game.num_moves), symmetries.view(-1, game.num_moves))

    def in_chunks(
        self, work: Callable[[range], Result], task: str, backward: bool, rows_per_node: int = 1
    ) -> Iterator[Result]:
        """Runs `work` on chunks of nodes in parallel, and yields the results in that direction."""
        size = max(1, limits.chunk_size(self.game) // rows_per_node)
        ends = pairwise([*range(0, len(self.index), size), len(self.index)])
        chunks = [range(start, stop) for start, stop in ends][:: -1 if backward else 1]
        with counting(task, self.positions) as add:
            for chunk, result in zip(chunks, in_parallel(work, chunks), strict=True):
                yield result
                stop, start = (
                    self.positions * n // len(self.index) for n in (chunk.stop, chunk.start)
                )
                add(stop - start)

    def states(self, nodes: range) -> State:
        return self.index.states[nodes.start : nodes.stop]


def find_levels(symmetry: Symmetry, at_most: Size) -> Levels:
    """Searches the whole game breadth first. Raises GameTooLargeError past the size `at_most`."""
    game = symmetry.game
    index, starts, graded, positions = Index(game.initial(1, "cpu")), [0], True, 0
    size = limits.chunk_size(game)

    def expand(state: State) -> tuple[int, State]:
        """How many positions these nodes cover, with symmetries, and their unfinished children."""
        symmetry.check(state)
        first = first_alike(symmetry.equivalents(state))
        after = _legal_steps(game, state)[1]
        after = after.index_select(0, (~game.finished(after)).nonzero()[:, 0])
        distinct = int((first == torch.arange(len(symmetry))).sum())
        return distinct, symmetry.representative(after)[0] if len(after) else after

    with counting("Finding every position") as add:
        while starts[-1] < len(index):
            starts.append(len(index))
            for distinct, after in in_parallel(expand, index.states[starts[-2] :].split(size)):
                graded &= bool((index.add(after) >= starts[-1]).all())
                positions += distinct
                add(distinct)
                waiting = len(index) - starts[-1]
                require_size(game, at_most, positions + waiting, index.states.nbytes)
    levels = Levels(symmetry, index, starts, graded, positions)
    levels = levels if graded else _in_topological_order(levels)
    if len(levels.starts) - 1 > game.max_length:
        raise limits.endless(game)
    if len(levels.starts) - 1 > limits.MAX_LENGTH:
        raise limits.NoTableError(
            f"a game of over {limits.MAX_LENGTH:,} moves cannot be solved; choose a shorter one"
        )
    return levels


def _in_topological_order(levels: Levels) -> Levels:
    """Sorts the nodes by Kahn's algorithm, for a game where breadth-first order will not do.

    In Nim, for example, move sequences of different lengths reach the same position.
    """
    states, size = levels.index.states, limits.chunk_size(levels.game)
    parents = torch.zeros(len(states), dtype=torch.int32)

    def children(state: State) -> Tensor:
        nodes = levels.moves(state).nodes
        return nodes[nodes >= 0]

    for nodes in in_parallel(children, states.split(size)):
        parents.index_add_(0, nodes, parents.new_ones(len(nodes)))
    order, starts, level = [], [0], (parents == 0).nonzero()[:, 0]
    with counting("Ordering the positions", len(states)) as add:
        while len(level):
            order.append(level)
            starts.append(starts[-1] + len(level))
            add(len(level))
            freed = []
            for nodes in in_parallel(children, states[level].split(size)):
                parents.index_add_(0, nodes, parents.new_ones(len(nodes)), alpha=-1)
                freed.append(nodes[parents[nodes] == 0].unique())
            level = torch.cat(freed)
    if starts[-1] < len(states):
        raise limits.endless(levels.game)
    return Levels(levels.symmetry, Index(states[torch.cat(order)]), starts, False, levels.positions)


def _legal_steps(game: Game, state: State) -> tuple[Tensor, State]:
    """For each legal move: its index in a flattened [batch, moves], and the position after it."""
    rows, moves = game.legal_moves(state).nonzero().T.contiguous()
    return rows * game.num_moves + moves, game.step(state.index_select(0, rows), moves)
