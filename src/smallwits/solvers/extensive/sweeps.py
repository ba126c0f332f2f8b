"""Passes over a `GameGraph`. Where there are cycles, each component is swept until it settles.

`weights` gives each edge its probability. `choosers` is +1 or -1 at the nodes where that player
ignores the weights and makes their best move, and 0 elsewhere.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Components, Edges, Floats

Signs: TypeAlias = NDArray[np.int8]
Flags: TypeAlias = NDArray[np.bool_]
SETTLED, MOST_SWEEPS = 1e-14, 30_000
"""If the changes fall to SETTLED within MOST_SWEEPS, the error that is left is under 1e-11."""


@jit(nogil=True)
def edge_weights(edges: Edges, policy: Floats) -> Floats:
    players, first, first_slots, _, _, chances = edges
    weights = chances.copy()
    for node in range(len(players)):
        if players[node]:
            for place in range(first[node + 1] - first[node]):
                weights[first[node] + place] = policy[first_slots[node] + place]
    return weights


@jit(nogil=True)
def reachable(edges: Edges, weights: Floats, choosers: Signs) -> Flags:
    first, children = edges.first, edges.children
    is_reached, waiting = np.zeros(len(choosers), np.bool_), [0]
    is_reached[0] = True
    while waiting:
        node = waiting.pop()
        for edge in range(first[node], first[node + 1]):
            child = np.int64(children[edge]).item()
            if not is_reached[child] and (choosers[node] or weights[edge] > 0):
                is_reached[child] = True
                waiting.append(child)
    return is_reached


@jit(nogil=True)
def values(
    edges: Edges,
    components: Components,
    outcomes: Floats,
    weights: Floats,
    choosers: Signs,
    needed: Flags,
    unit: float,
) -> Floats:
    """[nodes]: X's expected result, at the `needed` nodes. A chooser sees the whole state.

    A player whose weights are all 0 forfeits, and gets the worst result that there is. The
    values are NaN if some component does not settle.
    """
    # Unsigned indices spare Numba its test for negative ones.
    first, children = edges.first.view(np.uint32), edges.children.view(np.uint32)
    players, (order, starts, has_cycles) = edges.players, components
    found, stake = outcomes.copy(), np.abs(outcomes).max()
    for component in range(len(starts) - 1):
        has_changed, sweeps = True, 0
        while has_changed:
            has_changed, sweeps = False, sweeps + 1
            if sweeps > MOST_SWEEPS:
                return found * np.nan
            for place in range(starts[component], starts[component + 1]):
                node = np.uint32(order[place])
                if not needed[node] or first[node] == first[node + 1]:
                    continue
                best, mean, mass = -np.inf, 0.0, 0.0
                for edge in range(first[node], first[node + 1]):
                    after = found[children[edge]]
                    best = max(best, choosers[node] * after)
                    mean, mass = mean + weights[edge] * after, mass + weights[edge]
                if choosers[node]:
                    value = choosers[node] * best
                else:  # A player with no move to make forfeits.
                    value = mean if mass else -players[node] * stake
                allowed = SETTLED * max(unit, abs(value))
                has_changed |= has_cycles and abs(value - found[node]) > allowed
                found[node] = value
    return found


@jit(nogil=True)
def visits(edges: Edges, components: Components, weights: Floats) -> Floats:
    """[nodes]: how often, on average, a game passes through each."""
    first, children, (order, starts, _) = edges.first, edges.children, components
    found, arriving = np.zeros(len(order)), np.zeros(len(order))
    arriving[0] = 1
    for component in range(len(starts) - 2, -1, -1):
        moved = np.inf
        while moved > SETTLED:
            moved = 0.0
            for place in range(starts[component + 1] - 1, starts[component] - 1, -1):
                node = order[place]
                mass, arriving[node] = arriving[node], 0
                found[node], moved = found[node] + mass, moved + mass
                for edge in range(first[node], first[node + 1] if mass else 0):
                    arriving[children[edge]] += mass * weights[edge]
    return found


@jit(nogil=True)
def must_end(edges: Edges, components: Components) -> Flags:
    """[nodes]: False where the players, acting together, can make the game last for ever."""
    players, first, children, (order, starts, _) = (
        edges.players,
        edges.first,
        edges.children,
        components,
    )
    ends = np.zeros(len(order), np.bool_)
    for component in range(len(starts) - 1):
        has_changed = True
        while has_changed:
            has_changed = False
            for place in range(starts[component], starts[component + 1]):
                node, ending = order[place], 0
                if ends[node]:
                    continue
                for edge in range(first[node], first[node + 1]):
                    ending += ends[children[edge]]
                if ending >= (first[node + 1] - first[node] if players[node] else 1):
                    ends[node] = has_changed = True
    return ends


@jit(nogil=True)
def longest_and_histories(edges: Edges, components: Components) -> tuple[int, float]:
    """In a graph without cycles: the moves of the longest game, and the nodes of its tree."""
    first, children = edges.first, edges.children
    longest, histories = np.zeros(len(edges.players), np.int32), np.ones(len(edges.players))
    for node in components.order:
        for edge in range(first[node], first[node + 1]):
            longest[node] = max(longest[node], 1 + longest[children[edge]])
            histories[node] += histories[children[edge]]
    return longest[0], histories[0]
