"""The matchboxes' game loop, compiled over the state graph's arrays."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.runtime.streams import below

REFILL, RESIGN, GUESS = range(3)
WHEN_EMPTY = {"refill": REFILL, "resign": RESIGN, "guess": GUESS}
NO_MOVE = -1

inlined = njit(_nrt=False, forceinline=True)


class Boxes(NamedTuple):
    """By box, and by colour where there is a second axis."""

    beads: NDArray[np.int64]
    first_fill: NDArray[np.int64]
    opponent: NDArray[np.int64]
    """Beads that stand for an outside opponent's choices, and never change."""
    next_box: NDArray[np.int64]
    player: NDArray[np.int64]
    finished: NDArray[np.bool_]
    outcome: NDArray[np.int64]


class Regime(NamedTuple):
    win: int
    tie: int
    loss: int
    boost: int
    clear_others: bool
    when_empty: int
    outside_seats: tuple[int, int]
    """The sign of the seat that an outside opponent takes in even and in odd games; 0 for none."""
    max_length: int


@jit()
def play_and_reward(
    boxes: Boxes, regime: Regime, key: int, first: int, games: int
) -> NDArray[np.int64]:
    """Plays games `first` onward, changing the beads after each. Returns their outcomes."""
    outcomes = np.empty(games, np.int64)
    opened, drawn = np.empty(regime.max_length, np.int64), np.empty(regime.max_length, np.int64)
    for game in range(first, first + games):
        outsider = regime.outside_seats[game % 2]
        box = plies = moves = 0
        while not boxes.finished[box]:
            index = game * regime.max_length + plies
            if boxes.player[box] == outsider:
                colour = _draw(boxes.opponent, box, key, index)
            else:
                colour = _draw_own(boxes, regime, box, key, index)
                if colour == NO_MOVE:
                    break
                opened[moves], drawn[moves] = box, colour
                moves += 1
            box = boxes.next_box[box, colour]
            plies += 1
        outcome = boxes.outcome[box] if boxes.finished[box] else -boxes.player[box]
        for move in range(moves):
            _reward(boxes, regime, opened[move], drawn[move], outcome)
        outcomes[game - first] = outcome
    return outcomes


@inlined
def _draw(beads: NDArray[np.int64], box: int, key: int, index: int) -> int:
    total = 0
    for colour in range(beads.shape[1]):
        total += beads[box, colour]
    bead, passed = below(key, index, total), 0
    for colour in range(beads.shape[1]):  # Counted to the end: a branch here is a coin toss.
        bead -= beads[box, colour]
        passed += bead >= 0
    return passed if total else NO_MOVE


@inlined
def _draw_own(boxes: Boxes, regime: Regime, box: int, key: int, index: int) -> int:
    colour = _draw(boxes.beads, box, key, index)
    if colour != NO_MOVE or regime.when_empty == RESIGN:
        return colour
    if regime.when_empty == REFILL:
        for colour in range(boxes.beads.shape[1]):
            boxes.beads[box, colour] = boxes.first_fill[box, colour]
    return _draw(boxes.first_fill, box, key, index)


@inlined
def _reward(boxes: Boxes, regime: Regime, box: int, colour: int, outcome: int) -> None:
    result = outcome * boxes.player[box]
    change = regime.win if result > 0 else regime.loss if result < 0 else regime.tie
    if result > 0 and boxes.finished[boxes.next_box[box, colour]]:
        change += regime.boost
        if regime.clear_others:
            for other in range(boxes.beads.shape[1]):
                boxes.beads[box, other] *= other == colour
    boxes.beads[box, colour] = max(boxes.beads[box, colour] + change, 0)
