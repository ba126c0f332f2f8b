"""The sequence form (von Stengel, 1996) of a game with perfect recall.

A *sequence* is a player's own moves so far, named by the last of them. Sequence 0 is the empty one.
A *plan* gives each sequence the product of the player's probabilities along it. The expected result
is linear in each player's plan, so a best response and CFR need only its gradient.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from smallwits.core.game import SEATS, State
from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Edges, Floats, GameGraph, Numbers

UNSEEN, NOWHERE = -1, -1


class Treeplex(NamedTuple):
    """One player's information states. Each comes after the one that holds its parent."""

    first: Numbers
    """[information states + 1]: the sequences of state i are first[i] up to first[i + 1]."""
    parents: Numbers
    """[information states]: the sequence that leads to each."""


class SequenceForm(ABC):
    precision: ClassVar[type[np.floating]] = np.float64
    """Of the arrays that CFR keeps. Gradients and best responses always have 64 bits."""
    treeplexes: dict[int, Treeplex]
    """By seat: +1 for X, -1 for O."""

    @abstractmethod
    def gradient(self, sign: int, other_plan: Floats) -> Floats:
        """[sequences]: what each adds to that seat's expected result, if its plan there is 1."""

    @abstractmethod
    def numbers(self, sign: int, state: State) -> Numbers:
        """[batch]: each state's information state in the treeplex of `sign`, who has a choice."""

    @property
    @abstractmethod
    def signature(self) -> Tensor:
        """Observations, in their order. If they have changed, arrays by sequence no longer fit."""

    @property
    def size(self) -> int:
        """The number of information states."""
        return sum(len(own.parents) for own in self.treeplexes.values())


class ForgetfulError(Exception):
    """Its argument is a node whose player cannot tell which of their own moves led to it."""


@dataclass(frozen=True, eq=False)
class MatrixForm(SequenceForm):
    """The sequence form of any game that has a graph: its pay-offs are one sparse matrix."""

    graph: GameGraph
    treeplexes: dict[int, Treeplex]
    slots: dict[int, NDArray[np.int64]]
    """By seat: the graph's slot for each of the sequences from 1 on."""
    payoffs: dict[int, csr_array]
    """By seat: [own sequences, the other's], the sum of own result times chance's probability."""

    @classmethod
    def of(cls, graph: GameGraph, outcomes: Floats, histories: int) -> "MatrixForm":
        slots = {sign: np.flatnonzero(graph.slot_players == sign) for sign in SEATS.values()}
        sequences = np.zeros(graph.slots[-1], np.int32)
        for own in slots.values():
            sequences[own] = 1 + np.arange(len(own))
        parents = np.full(len(graph.examples), UNSEEN, np.int32)
        forgetful, x, o, weights = _unfold(
            graph.edges, graph.information_of, outcomes, sequences, parents, histories
        )
        if forgetful != NOWHERE:
            raise ForgetfulError(forgetful)
        treeplexes = {}
        for sign, own in slots.items():
            states = np.flatnonzero(graph.edges.players[graph.examples] == sign)
            first = np.append(sequences[graph.slots[states]], 1 + len(own)).astype(np.int32)
            treeplexes[sign] = Treeplex(first, parents[states])
        for_x = csr_array((weights, (x, o)), [1 + len(own) for own in slots.values()])
        return cls(graph, treeplexes, slots, {1: for_x, -1: -for_x.T.tocsr()})

    def gradient(self, sign: int, other_plan: Floats) -> Floats:
        # SciPy's own product spends longer checking its arguments than a small game takes.
        matrix = self.payoffs[sign]
        return _product(matrix.indptr, matrix.indices, matrix.data, other_plan)

    def numbers(self, sign: int, state: State) -> Numbers:
        graph = self.graph
        slots = graph.slots[graph.information_of[graph.index.nodes(state).numpy()]]
        return self.treeplexes[sign].first.searchsorted(1 + self.slots[sign].searchsorted(slots))

    @property
    def signature(self) -> Tensor:
        return self.graph.information.states

    def of_seat(self, sign: int, policy: Floats) -> Floats:
        """[sequences]: the probability of each one's last move."""
        return np.append(1.0, policy[self.slots[sign]])

    def joined(self, by_seat: dict[int, Floats]) -> Floats:
        """The inverse of `of_seat`, for both seats."""
        policy = np.empty(sum(map(len, self.slots.values())))
        for sign, own in self.slots.items():
            policy[own] = by_seat[sign][1:]
        return policy


def best_response(form: SequenceForm, sign: int, other: Floats) -> tuple[float, Floats]:
    """The most that a seat can expect against the other's policy, and a policy that gets it."""
    gradient = form.gradient(sign, plan_of(*form.treeplexes[-sign], other))
    return respond(*form.treeplexes[sign], gradient)


@jit(nogil=True, inline="always")
def span(starts: Numbers, row: int) -> range:
    # Unsigned indices spare Numba its test for negative ones, which doubles the speed.
    return range(np.uint64(starts[row]), np.uint64(starts[row + 1]))


@jit(nogil=True)
def plan_of(first: Numbers, parents: Numbers, probabilities: Floats) -> Floats:
    plan = np.ones(first[-1])
    for state in range(len(parents)):
        for sequence in span(first, state):
            plan[sequence] = plan[parents[state]] * probabilities[sequence]
    return plan


@jit(nogil=True)
def respond(first: Numbers, parents: Numbers, gradient: Floats) -> tuple[float, Floats]:
    """As `best_response`. `gradient` becomes each sequence's worth, with the best play after it."""
    probabilities = np.zeros(first[-1])
    for state in range(len(parents) - 1, -1, -1):
        best = first[state]
        for sequence in range(first[state] + 1, first[state + 1]):
            if gradient[sequence] > gradient[best]:
                best = sequence
        probabilities[best] = 1
        gradient[parents[state]] += gradient[best]
    return gradient[0], probabilities


@jit(nogil=True, fastmath=True)
def _product(starts: Numbers, columns: Numbers, entries: Floats, vector: Floats) -> Floats:
    product = np.empty(len(starts) - 1)
    for row in range(len(product)):
        total = 0.0
        for at in span(starts, row):
            total += entries[at] * vector[np.uint64(columns[at])]
        product[row] = total
    return product


@jit(nogil=True)
def _unfold(
    edges: Edges,
    information_of: Numbers,
    outcomes: Floats,
    sequences: Numbers,
    parents: Numbers,
    histories: int,
) -> tuple[int, Numbers, Numbers, Floats]:
    """Visits every history. It fills in `parents`, and gives the endings' entries of the matrix.

    The first result is a node at which recall fails, or NOWHERE.
    """
    xs, os, weights = (
        np.empty(histories, np.int32),
        np.empty(histories, np.int32),
        np.empty(histories),
    )
    count, waiting = 0, [(0, 0, 0, 1.0)]
    while waiting:
        node, x, o, chance = waiting.pop()
        player, state = edges.players[node], information_of[node]
        if outcomes[node]:
            xs[count], os[count], weights[count] = x, o, chance * outcomes[node]
            count += 1
        if state >= 0:
            own = x if player > 0 else o
            if parents[state] not in (UNSEEN, own):
                return node, xs, os, weights
            parents[state] = own
        for edge in range(edges.first[node], edges.first[node + 1]):
            child = np.int64(edges.children[edge]).item()
            if player == 0:
                waiting.append((child, x, o, chance * edges.chances[edge]))
            else:
                made = np.int64(
                    sequences[edges.first_slots[node] + edge - edges.first[node]]
                ).item()
                waiting.append(
                    (child, made if player > 0 else x, o if player > 0 else made, chance)
                )
    return NOWHERE, xs[:count], os[:count], weights[:count]
