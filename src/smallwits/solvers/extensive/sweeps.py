"""Passes over a `GameGraph`. Where there are cycles, each component is swept until it settles."""

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Components, Edges, Floats

NOBODY, BOTH = 0, 2
"""Values of `free`, beside +1 for X and -1 for O: who ignores the policy, and plays their best."""
SETTLED = 1e-15


@jit(inline="always")
def _weight(edges: Edges, policy: Floats, node: int, edge: int) -> float:
    if edges.players[node] == 0:
        return edges.chances[edge]
    return policy[edges.first_slots[node] + edge - edges.first[node]]


@jit(inline="always")
def _is_free(edges: Edges, node: int, free: int) -> bool:
    player = np.int64(edges.players[node])
    return bool(player != 0 and free in (BOTH, player))


@jit(nogil=True)
def reachable(edges: Edges, policy: Floats, free: int) -> NDArray[np.bool_]:
    is_reached, waiting = np.zeros(len(edges.players), np.bool_), [0]
    is_reached[0] = True
    while waiting:
        node = waiting.pop()
        for edge in range(edges.first[node], edges.first[node + 1]):
            child = np.int64(edges.children[edge])
            if not is_reached[child] and (
                _is_free(edges, node, free) or _weight(edges, policy, node, edge) > 0
            ):
                is_reached[child] = True
                waiting.append(child)
    return is_reached


@jit(nogil=True)
def values(
    edges: Edges,
    components: Components,
    outcomes: Floats,
    policy: Floats,
    free: int,
    needed: NDArray[np.bool_],
) -> Floats:
    """[nodes]: X's expected result, at the `needed` nodes. A free player sees the whole state.

    A player whose policy is all zeros forfeits, and gets the worst result that there is.
    """
    found, stake = outcomes.copy(), np.abs(outcomes).max()
    for component in range(len(components.starts) - 1):
        while True:
            change = 0.0
            for place in range(components.starts[component], components.starts[component + 1]):
                node = components.order[place]
                if needed[node] and edges.first[node] < edges.first[node + 1]:
                    value = _value(edges, policy, free, found, node, stake)
                    change, found[node] = max(change, abs(value - found[node])), value
            if change <= SETTLED * stake or not components.has_cycles:
                break
    return found


@jit(inline="always")
def _value(edges: Edges, policy: Floats, free: int, found: Floats, node: int, stake: float) -> float:
    player, start, stop = edges.players[node], edges.first[node], edges.first[node + 1]
    if _is_free(edges, node, free):
        best = -np.inf
        for edge in range(start, stop):
            best = max(best, player * found[edges.children[edge]])
        return player * best
    total, mass = 0.0, 0.0
    for edge in range(start, stop):
        weight = _weight(edges, policy, node, edge)
        total, mass = total + weight * found[edges.children[edge]], mass + weight
    return total if mass else -player * stake


@jit(nogil=True)
def visits(edges: Edges, components: Components, policy: Floats) -> Floats:
    """[nodes]: how often, on average, a game passes through each."""
    found, arriving = np.zeros(len(edges.players)), np.zeros(len(edges.players))
    arriving[0] = 1
    for component in range(len(components.starts) - 2, -1, -1):
        moved = 1.0
        while moved > SETTLED:
            moved = 0.0
            for place in range(components.starts[component + 1] - 1, components.starts[component] - 1, -1):
                node = components.order[place]
                mass, arriving[node] = arriving[node], 0
                if mass:
                    found[node], moved = found[node] + mass, moved + mass
                    for edge in range(edges.first[node], edges.first[node + 1]):
                        arriving[edges.children[edge]] += mass * _weight(edges, policy, node, edge)
    return found


@jit(nogil=True)
def must_end(edges: Edges, components: Components) -> NDArray[np.bool_]:
    """[nodes]: False where the players, acting together, can make the game last for ever."""
    ends = np.zeros(len(edges.players), np.bool_)
    for component in range(len(components.starts) - 1):
        has_changed = True
        while has_changed:
            has_changed = False
            for place in range(components.starts[component], components.starts[component + 1]):
                node, ending = components.order[place], 0
                if ends[node]:
                    continue
                for edge in range(edges.first[node], edges.first[node + 1]):
                    ending += ends[edges.children[edge]]
                is_chance = edges.players[node] == 0
                if ending >= (1 if is_chance else edges.first[node + 1] - edges.first[node]):
                    ends[node] = has_changed = True
    return ends


@jit(nogil=True)
def longest_and_histories(edges: Edges, components: Components) -> tuple[int, float]:
    """In a graph without cycles: the moves of the longest game, and the nodes of its tree."""
    longest, histories = np.zeros(len(edges.players), np.int32), np.ones(len(edges.players))
    for node in components.order:
        for edge in range(edges.first[node], edges.first[node + 1]):
            longest[node] = max(longest[node], 1 + longest[edges.children[edge]])
            histories[node] += histories[edges.children[edge]]
    return longest[0], histories[0]
