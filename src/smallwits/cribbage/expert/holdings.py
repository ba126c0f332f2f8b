"""What the opponent may hold: a weight for every set of ranks, narrowed by each card and go."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import Cards, card_of_rank, of_rank, size
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import rank_sets

Weights: TypeAlias = NDArray[np.float64]

SETS = np.array([len(rank_sets(held)) for held in range(5)])
"""How many sets of ranks there are, by the cards held."""


def _index_sets() -> tuple[NDArray[np.uint8], NDArray[np.uint16], NDArray[np.uint8]]:
    members = np.zeros((5, SETS[4], 4), np.uint8)
    with_rank, copies = np.zeros((4, 13, SETS[3]), np.uint16), np.zeros((4, 13, SETS[3]), np.uint8)
    for held in range(4):
        smaller = rank_sets(held)
        index_of = {ranks: index for index, ranks in enumerate(rank_sets(held + 1))}
        members[held + 1, : len(index_of), : held + 1] = list(index_of)
        for rank in range(13):
            larger = [tuple(sorted((*ranks, rank))) for ranks in smaller]
            with_rank[held, rank, : len(larger)] = [index_of[ranks] for ranks in larger]
            copies[held, rank, : len(larger)] = [ranks.count(rank) for ranks in larger]
    return members, with_rank, copies


MEMBERS, WITH, COPIES = _index_sets()
"""MEMBERS[held, set] is the set's ranks, in rising order. WITH[held, rank, set] is the set of one
card more, and COPIES[held, rank, set] how many of that rank the larger set has."""


@kernel
def count_ways(held: int, rates: NDArray[np.float32], known: Cards, weights: Weights) -> float:
    """Each set's rate, times the ways to draw it from the cards not known. Returns the sum."""
    total = 0.0
    for index in range(SETS[held]):
        weight, repeats = float(rates[index]), 0
        for slot in range(held):
            rank = MEMBERS[held, index, slot]
            repeats = repeats + 1 if slot and rank == MEMBERS[held, index, slot - 1] else 0
            weight *= max(4 - size(of_rank(known, rank)) - repeats, 0) / (repeats + 1)
        weights[index], total = weight, total + weight
    return total


@kernel
def share_out(held: int, weights: Weights, play_weights: Weights, shares: Weights) -> None:
    """Each holding's weight over the sum of its cards' play weights; 0 if it must say go."""
    for index in range(SETS[held]):
        total = 0.0
        for slot in range(held):
            total += play_weights[MEMBERS[held, index, slot]]
        shares[index] = weights[index] / total if total else 0.0


@kernel
def after_card(
    held: int, shares: Weights, rank: int, play_weight: float, weights: Weights
) -> float:
    """The weights of what is left, if it plays this rank. Returns their sum."""
    total = 0.0
    for index in range(SETS[held - 1]):
        copies, before = COPIES[held - 1, rank, index], WITH[held - 1, rank, index]
        weights[index] = play_weight * copies * shares[before]
        total += weights[index]
    return total


@kernel
def after_go(held: int, before: Weights, total: int, weights: Weights) -> float:
    """The weights of the holdings with no card that fits. Returns their sum."""
    mass = 0.0
    for index in range(SETS[held]):
        stuck = not held or not playable(1 << card_of_rank(MEMBERS[held, index, 0]), total)
        weights[index] = before[index] * stuck
        mass += weights[index]
    return mass
