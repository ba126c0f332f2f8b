"""The sequence form of a phantom game, from a walk of the ordinary game's tree.

Once the stones are fixed, in order, one player's failed tries do not depend on the other's. So each
ordinary game stands for all pairs from two lists: the sequences of X that fit it, and those of O.
Tic-tac-toe's 255,168 games cover ten billion histories in that way.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from smallwits.core.game import SEATS, State
from smallwits.games.phantom.rules import (
    MOVER,
    ORDER,
    OTHERS_STONES,
    STONES,
    TRIED,
    TRY_BITS,
    TRY_MASK,
    PhantomGame,
)
from smallwits.runtime.jit import jit
from smallwits.runtime.parallel import in_parallel
from smallwits.solvers.extensive.graph import Floats, Numbers
from smallwits.solvers.extensive.large import LargeForm
from smallwits.solvers.extensive.sequence_form import Treeplex

Rows: TypeAlias = NDArray[np.int64]
MOST_WAYS, MOST_STATES, MOST_SEQUENCES, MOST_ENTRIES = 1000, 10**7, 2 * 10**7, 2 * 10**8
"""Room for one seat on nine cells, even if nobody wins. What is not used takes no memory."""
PLACED, BLOCKED = range(2)
COUNTS = np.array([mask.bit_count() for mask in range(2**9)], np.uint8)


class Tree(NamedTuple):
    """The games in which no try fails, breadth first. Node 0 is the opening."""

    states: Rows
    first_children: Numbers
    moves: Numbers
    """[nodes]: the cell whose stone led to each."""


class Seat(NamedTuple):
    first: Numbers
    parents: Numbers
    nodes: Numbers
    """[information states]: the first node of the tree at which each arises."""
    tried: NDArray[np.int16]
    orders: Rows
    """[sequences]: with `tried`, the player's tries as a state holds them."""
    after: Numbers
    """[sequences, 2]: the next state's first sequence, if the try PLACED or was BLOCKED."""
    spans: Numbers
    """[nodes, 2]: the start and stop in `entries` of the sequences that fit the node."""
    entries: NDArray[np.uint32]


@dataclass(eq=False)
class PhantomForm(LargeForm):
    game: PhantomGame
    tree: Tree
    seats: dict[int, Seat]
    payoffs: dict[int, Floats]
    """By seat: [nodes], what it wins there."""

    @classmethod
    def of(cls, game: PhantomGame) -> Self:
        tree, signs = _tree(game), [*SEATS.values()]
        seats = in_parallel(partial(_seat, tree, game.num_moves), signs)
        outcomes = game.outcome(torch.from_numpy(tree.states)).double().numpy()
        return cls(
            game, tree, dict(zip(signs, seats, strict=True)), {s: s * outcomes for s in signs}
        )

    def __post_init__(self) -> None:
        self.treeplexes = {sign: Treeplex(it.first, it.parents) for sign, it in self.seats.items()}

    def gradient(self, sign: int, other_plan: Floats) -> Floats:
        return _gradient(self.seats[sign], self.seats[-sign], self.payoffs[sign], other_plan)

    @property
    def only_wins(self) -> Self:
        return replace(self, payoffs={sign: it.clip(0) for sign, it in self.payoffs.items()})

    def numbers(self, sign: int, state: State) -> Numbers:
        seat = self.seats[sign]
        return seat.first.searchsorted(_starts(seat, state.contiguous().numpy()))

    def examples(self, sign: int, numbers: Numbers) -> State:
        seat = self.seats[sign]
        rows = self.tree.states.take(seat.nodes[numbers], axis=0)
        before = seat.parents[numbers]
        rows[:, TRIED], rows[:, ORDER] = seat.tried[before], seat.orders[before]
        return torch.from_numpy(rows)


def _tree(game: PhantomGame) -> Tree:
    zero = torch.zeros(1, dtype=torch.long)
    plies, start = [(game.initial(1, "cpu"), zero, zero)], 0
    while len(state := plies[-1][0]):
        rows, moves = game.free_moves(state)
        plies.append((game.step(state.index_select(0, rows), moves), start + rows, moves))
        start += len(state)
    states, parents, cells = (torch.cat(column).numpy() for column in zip(*plies, strict=True))
    first_children = np.append(1, 1 + np.bincount(parents[1:], minlength=len(states)).cumsum())
    return Tree(states, first_children, cells)


def _seat(tree: Tree, cells: int, sign: int) -> Seat:
    room = Seat(
        first=np.zeros(MOST_STATES, np.int32),
        parents=np.zeros(MOST_STATES, np.int32),
        nodes=np.zeros(MOST_STATES, np.int32),
        tried=np.zeros(MOST_SEQUENCES, np.int16),
        orders=np.zeros(MOST_SEQUENCES, np.int64),
        after=np.zeros((MOST_SEQUENCES, 2), np.int32),
        spans=np.zeros((len(tree.states), 2), np.int32),
        entries=np.zeros(MOST_ENTRIES, np.uint32),
    )
    count = _walk(tree, cells, sign, room)
    sequences, entries = room.first[count], room.spans.max()
    used = count + 1, count, count, sequences, sequences, sequences, len(tree.states), entries
    return Seat._make(np.asarray(array)[:size] for array, size in zip(room, used, strict=True))


@jit(nogil=True)
def _walk(tree: Tree, cells: int, sign: int, seat: Seat) -> int:
    """Numbers the seat's information states, and lists the sequences that fit each node."""
    first, parents, nodes, tried, orders, after, spans, entries = seat
    sequences, starts, masks = np.empty((3, MOST_WAYS), np.int64)
    count, used = 0, 1
    first[0] = spans[0, 1] = 1  # Only the empty sequence fits the opening.
    for node in range(len(tree.states)):
        children = range(tree.first_children[node], tree.first_children[node + 1])
        if tree.states[node, MOVER] != sign or not len(children):
            for child in children:
                spans[child] = spans[node]
            continue
        # The turn starts after any sequence that fits, and goes on after each try that fails.
        ways = at_start = spans[node, 1] - spans[node, 0]
        sequences[:ways], way = entries[spans[node, 0] : spans[node, 1]], 0
        while way < ways:
            before, result = sequences[way], PLACED if way < at_start else BLOCKED
            mask = tried[before]
            if not after[before, result]:
                after[before, result] = sequence = first[count]
                for cell in range(cells):
                    if not mask >> cell & 1:
                        tried[sequence] = mask | 1 << cell
                        orders[sequence] = orders[before] | cell + 1 << TRY_BITS * COUNTS[mask]
                        sequence += 1
                parents[count], nodes[count], first[count + 1] = before, node, sequence
                count += 1
            starts[way], masks[way] = after[before, result], mask
            unknown = tree.states[node, OTHERS_STONES] & ~mask
            while unknown:
                sequences[ways] = _sequence(starts[way], mask, unknown & -unknown)
                unknown, ways = unknown & unknown - 1, ways + 1
            way += 1
        for child in children:
            spans[child], bit = (used, used + ways), 1 << tree.moves[child]
            for way in range(ways):
                entries[used + way] = _sequence(starts[way], masks[way], bit)
            used += ways
    return count


@jit(nogil=True, inline="always")
def _sequence(start: int, tried: int, bit: int) -> int:
    """The sequence that tries a cell, among those from `start` on of one information state."""
    return start + COUNTS[~tried & bit - 1]


@jit(nogil=True)
def _starts(seat: Seat, states: Rows) -> Numbers:
    """The first sequence of each state's information state."""
    starts = np.empty(len(states), np.int32)
    for row, state in enumerate(states):
        order, tried, start = state[ORDER], 0, seat.after[0, PLACED]
        while order:
            bit = 1 << (order & TRY_MASK) - 1
            result = PLACED if state[STONES] & bit else BLOCKED
            start = seat.after[_sequence(start, tried, bit), result]
            order, tried = order >> TRY_BITS, tried | bit
        starts[row] = start
    return starts


@jit(nogil=True, fastmath=True)
def _gradient(own: Seat, other: Seat, payoffs: Floats, other_plan: Floats) -> Floats:
    gradient = np.zeros(own.first[-1])
    for node in np.flatnonzero(payoffs):
        reach = 0.0
        for sequence in other.entries[other.spans[node, 0] : other.spans[node, 1]]:
            reach += other_plan[sequence]
        if reach:
            worth = reach * payoffs[node]
            for sequence in own.entries[own.spans[node, 0] : own.spans[node, 1]]:
                gradient[sequence] += worth
    return gradient
