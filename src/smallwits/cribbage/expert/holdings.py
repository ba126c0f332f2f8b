"""Distributions over the opponent's hidden cards, as one weight for each rank set.

A rank set is a hand with its suits ignored, such as (5, 5, J, K). Sets of one size are numbered in
the order of `rank_sets`.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.cribbage.rules.cards import Cards, card_of_rank, of_rank, size
from smallwits.cribbage.rules.compiled import kernel
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import rank_sets

Weights: TypeAlias = NDArray[np.float64]

SETS = np.array([len(rank_sets(held)) for held in range(5)])
"""SETS[n] is the number of different hands of n cards when suits are ignored."""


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
"""Look-up tables, for a rank set of `held` cards with the index `set`.

MEMBERS[held, set] is its ranks in ascending order. WITH[held, rank, set] is the index of the set
after adding a card of that rank. COPIES[held, rank, set] is how many cards of that rank the larger
set has.
"""


@kernel
def count_ways(held: int, rates: NDArray[np.float32], known: Cards, weights: Weights) -> float:
    """Sets each hand's weight to its entry in `rates`, times the number of ways to deal its ranks
    from the cards that are not `known`. Returns the sum of the weights.
    """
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
    """Sets `shares` to each hand's weight, divided by the sum of its cards' `play_weights`.

    A share times a card's play weight is then the joint probability of holding that hand and laying
    that card. A hand with no playable card gets 0.
    """
    for index in range(SETS[held]):
        total = 0.0
        for slot in range(held):
            total += play_weights[MEMBERS[held, index, slot]]
        shares[index] = weights[index] / total if total else 0.0


@kernel
def after_card(
    held: int, shares: Weights, rank: int, play_weight: float, weights: Weights
) -> float:
    """Writes to `weights` how likely each remaining hand is, after the opponent lays `rank`.

    Returns their sum.
    """
    total = 0.0
    for index in range(SETS[held - 1]):
        copies, before = COPIES[held - 1, rank, index], WITH[held - 1, rank, index]
        weights[index] = play_weight * copies * shares[before]
        total += weights[index]
    return total


@kernel
def after_go(held: int, before: Weights, total: int, weights: Weights) -> float:
    """Updates the hands' weights after the opponent says go: a hand that could play gets 0.

    Returns their sum.
    """
    mass = 0.0
    for index in range(SETS[held]):
        stuck = not held or not playable(1 << card_of_rank(MEMBERS[held, index, 0]), total)
        weights[index] = before[index] * stuck
        mass += weights[index]
    return mass
