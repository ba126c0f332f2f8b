"""The matchboxes' training loop in Numba: play a game on the state graph, then adjust the beads."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.runtime.streams import below
from smallwits.solvers.graph import GraphArrays

REFILL, RESIGN, GUESS = range(3)
WHEN_EMPTY = {"refill": REFILL, "resign": RESIGN, "guess": GUESS}
NO_MOVE = -1

inlined = njit(_nrt=False, forceinline=True)


class Boxes(NamedTuple):
    """The matchboxes: a box per position (a node of `graph`), and a bead colour per move."""

    graph: GraphArrays
    """The state graph, with each move leading to a box. Symmetric positions may share one."""
    beads: NDArray[np.int64]
    """[boxes, colours]: the current counts, which training changes in place."""
    initial_beads: NDArray[np.int64]
    opponent_beads: NDArray[np.int64]
    """A fixed opponent's policy, written as bead counts that never change."""


class BeadRules(NamedTuple):
    """The matchbox learner's settings, as plain values that Numba accepts."""

    win: int
    tie: int
    loss: int
    boost: int
    clear_others: bool
    when_empty: int
    opponent_seats: tuple[int, int]
    """The fixed opponent's side in even and in odd games: +1 for X, -1 for O, 0 in self-play."""
    max_length: int


@jit()
def play_and_reward(
    boxes: Boxes, rules: BeadRules, key: int, first_game: int, games: int
) -> NDArray[np.int64]:
    """Play `games` games, change the beads after each one, and return their outcomes for X.

    A game's random numbers depend only on `key` and its number, which counts from `first_game`.
    """
    graph, outcomes = boxes.graph, np.empty(games, np.int64)
    opened, drawn = np.empty(rules.max_length, np.int64), np.empty(rules.max_length, np.int64)
    for game in range(first_game, first_game + games):
        opponent_seat = rules.opponent_seats[game % 2]
        box = plies = own_moves = 0
        while not graph.is_finished[box]:
            index = game * rules.max_length + plies
            if graph.players[box] == opponent_seat:
                colour = _draw(boxes.opponent_beads, box, key, index)
            else:
                colour = _draw_own(boxes, rules, box, key, index)
                if colour == NO_MOVE:
                    break
                opened[own_moves], drawn[own_moves] = box, colour
                own_moves += 1
            box = graph.children[box, colour]
            plies += 1
        # If the game is unfinished, the player to move has resigned.
        outcome = int(graph.outcomes[box] if graph.is_finished[box] else -graph.players[box])
        for move in range(own_moves):
            _reward(boxes, rules, opened[move], drawn[move], outcome)
        outcomes[game - first_game] = outcome
    return outcomes


@inlined
def _draw(beads: NDArray[np.int64], box: int, key: int, index: int) -> int:
    """The colour of a random bead from the box, or `NO_MOVE` if the box is empty."""
    total = 0
    for colour in range(beads.shape[1]):
        total += beads[box, colour]
    bead, colours_passed = below(key, index, total), 0
    # There is no early exit, because the CPU could not predict that branch and would be slower.
    for colour in range(beads.shape[1]):
        bead -= beads[box, colour]
        colours_passed += bead >= 0
    return colours_passed if total else NO_MOVE


@inlined
def _draw_own(boxes: Boxes, rules: BeadRules, box: int, key: int, index: int) -> int:
    """Sample the learner's move. An empty box follows `when_empty`; `NO_MOVE` is a resignation."""
    colour = _draw(boxes.beads, box, key, index)
    if colour != NO_MOVE or rules.when_empty == RESIGN:
        return colour
    if rules.when_empty == REFILL:
        for colour in range(boxes.beads.shape[1]):
            boxes.beads[box, colour] = boxes.initial_beads[box, colour]
    return _draw(boxes.initial_beads, box, key, index)


@inlined
def _reward(boxes: Boxes, rules: BeadRules, box: int, colour: int, outcome: int) -> None:
    """Add or remove beads for one move of a game that ended with `outcome` for X."""
    graph = boxes.graph
    result = outcome * int(graph.players[box])
    change = rules.win if result > 0 else rules.loss if result < 0 else rules.tie
    if result > 0 and graph.is_finished[graph.children[box, colour]]:
        change += rules.boost
        if rules.clear_others:
            for other in range(boxes.beads.shape[1]):
                if other != colour:
                    boxes.beads[box, other] = 0
    boxes.beads[box, colour] = max(boxes.beads[box, colour] + change, 0)
