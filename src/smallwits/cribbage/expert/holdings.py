"""What the opponent may hold: a weight for every set of ranks, narrowed by each card and go."""

from itertools import combinations_with_replacement
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import Cards, kernel, of_rank, size
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import RANK_SETS

Weights: TypeAlias = NDArray[np.float64]

_SETS = [list(combinations_with_replacement(range(13), held)) for held in range(5)]
SETS = np.array([len(sets) for sets in _SETS])
"""How many sets of ranks there are, by the cards held."""
MEMBERS = np.zeros((5, len(RANK_SETS), 4), np.uint8)
"""[held, set]: its ranks."""
WITH = np.zeros((4, 13, SETS[3]), np.uint16)
"""[held, rank, set]: the set of one card more."""
COPIES = np.zeros((4, 13, SETS[3]), np.uint8)
"""[held, rank, set]: how many of that rank the larger set has."""
for _held in range(4):
    _index = {ranks: index for index, ranks in enumerate(_SETS[_held + 1])}
    MEMBERS[_held + 1, : len(_index), : _held + 1] = list(_index)
    for _rank in range(13):
        _larger = [tuple(sorted((*ranks, _rank))) for ranks in _SETS[_held]]
        WITH[_held, _rank, : len(_larger)] = [_index[ranks] for ranks in _larger]
        COPIES[_held, _rank, : len(_larger)] = [ranks.count(_rank) for ranks in _larger]


@kernel
def count_ways(held: int, rates: NDArray[np.float32], seen: Cards, weights: Weights) -> float:
    """Each set's rate, times the ways to draw it from the cards not seen. Returns the sum."""
    total = 0.0
    for index in range(SETS[held]):
        weight, repeats = float(rates[index]), 0
        for slot in range(held):
            rank = MEMBERS[held, index, slot]
            repeats = repeats + 1 if slot and rank == MEMBERS[held, index, slot - 1] else 0
            weight *= max(4 - size(of_rank(seen, rank)) - repeats, 0) / (repeats + 1)
        weights[index], total = weight, total + weight
    return total


@kernel
def share_out(held: int, weights: Weights, urges: Weights, shares: Weights) -> None:
    """Each holding's weight per unit of urge to play; 0 if it must say go."""
    for index in range(SETS[held]):
        urge = 0.0
        for slot in range(held):
            urge += urges[MEMBERS[held, index, slot]]
        shares[index] = weights[index] / urge if urge else 0.0


@kernel
def after_card(held: int, shares: Weights, rank: int, urge: float, weights: Weights) -> float:
    """The weights of what is left, if it plays this rank. Returns their sum."""
    total = 0.0
    for index in range(SETS[held - 1]):
        weights[index] = urge * COPIES[held - 1, rank, index] * shares[WITH[held - 1, rank, index]]
        total += weights[index]
    return total


@kernel
def after_go(held: int, before: Weights, total: int, weights: Weights) -> float:
    """The weights of the holdings with no card that fits. Returns their sum."""
    mass = 0.0
    for index in range(SETS[held]):
        stuck = not held or not playable(1 << 4 * MEMBERS[held, index, 0], total)
        weights[index] = before[index] * stuck
        mass += weights[index]
    return mass
