"""An exact Connect Four solver: null-window alpha-beta search with a transposition table.

The method and the scores follow Pascal Pons' tutorial, blog.gamesolver.org. A score is for the
player to move: 0 for a draw, and otherwise 22 less the number of stones that the winner ends with,
negated for a loss. So a quicker win has a higher score.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import State
from smallwits.core.solver import WIN, scores_after
from smallwits.games.connect4.book import MISSING, STONES, kernel, moves_left, open_book
from smallwits.games.connect4.rules import ConnectFour
from smallwits.runtime.parallel import in_parallel

GAME = ConnectFour()
COLUMNS, CELLS, STRIDE, DIRECTIONS = GAME.columns, GAME.max_length, GAME.stride, GAME.directions
BOTTOM, COLUMN = GAME.bottom, (1 << GAME.rows) - 1
BOARD = BOTTOM * COLUMN
CENTRE_FIRST = (3, 2, 4, 1, 5, 0, 6)
TABLE_BITS = 23
BIAS = 32  # Added to a stored bound, so that it is positive and fits in six bits.
HASH_MULTIPLIER = 0x1E3779B97F4A7C15
GAVE_UP = 99
UNLIMITED = 2**62
# A batch is split into this many tasks, since some positions take far longer than others.
PARTS = 64


class SolverArrays(NamedTuple):
    table: NDArray[np.int64]
    """The transposition table.

    An entry packs its key and both bounds into one integer, so threads can share the table without
    locks.
    """
    book: NDArray[np.uint8]
    node_budget: NDArray[np.int64]
    """[1]: how many more positions may be searched.

    It is an array so that Numba code can change it.
    """


class ConnectFourSolver:
    """Solves the standard 7x6 board.

    Its transposition table persists between calls, so related positions are solved faster.
    """

    def __init__(self, use_book: bool = True) -> None:
        self.table = np.zeros(1 << TABLE_BITS, dtype=np.int64)
        self.book = open_book()[: None if use_book else 0]

    def score(self, state: State, limit: int = CELLS, node_budget: int = UNLIMITED) -> int | None:
        """The score of one position, clamped to +-`limit`, or None if `node_budget` runs out.

        A limit of 1 tells only a win, a draw and a loss apart, which is faster.
        """
        last, stones, count = state.flatten().tolist()
        if GAME.finished(state):
            return -min(limit, _win_score(count - 1)) if GAME.outcome(state) else 0
        arrays = SolverArrays(self.table, self.book, np.array([node_budget]))
        found = _solve(stones ^ last, stones, count, limit, arrays)
        return None if found == GAVE_UP else found

    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        legal = GAME.legal_moves(state.cpu())
        after = GAME.successors(state.cpu())[legal]
        scores = scores_after(GAME, self, after, distances) * -GAME.player(after)
        return torch.full(legal.shape, -torch.inf).masked_scatter(legal, scores).to(state.device)

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        def solved(part: State) -> Tensor:
            arrays = SolverArrays(self.table, self.book, np.array([UNLIMITED]))
            limit, found = CELLS if distances else 1, part.new_empty(len(part))
            _solve_each(part.contiguous().numpy(), limit, arrays, found.numpy())
            return found

        scores = torch.cat([*in_parallel(solved, state.chunk(PARTS))])
        # Convert Pons' score, which counts the winner's stones, to the number of the last move.
        count = state[:, 2]
        last_move = CELLS + 2 - 2 * scores.abs() - (count + (scores < 0) + 1) % 2
        return (scores.sign() * (WIN - (last_move - count if distances else CELLS))).float()


@kernel
def _win_score(count: int) -> int:
    """The score for winning with the next move, when `count` stones are on the board."""
    return (CELLS + 1 - count) // 2


@kernel
def _threats(own: int, stones: int) -> int:
    """The empty cells where a stone of `own` would complete four in a row."""
    cells = 0
    for step in DIRECTIONS:
        before, after = (own << step) & (own << 2 * step), (own >> step) & (own >> 2 * step)
        cells |= before & (own << 3 * step | own >> step) | after & (own >> 3 * step | own << step)
    return cells & (BOARD ^ stones)


@kernel
def _safe_moves(own: int, stones: int) -> int:
    """The playable cells that do not let the opponent win with the next move."""
    playable, dangers = (stones + BOTTOM) & BOARD, _threats(own ^ stones, stones)
    forced = playable & dangers
    if forced & (forced - 1):
        return 0
    return (forced or playable) & ~(dangers >> 1)


@kernel
def _move_order(own: int, stones: int, moves: int) -> int:
    """Each move's priority, packed as a byte for each column of CENTRE_FIRST.

    The byte is 0 if the column is not in `moves`, and otherwise 1 plus the threats after the move.
    """
    order = 0
    for place in range(COLUMNS):
        cell = moves & COLUMN << STRIDE * CENTRE_FIRST[place]
        if cell:
            threats, count = _threats(own | cell, stones | cell), 1
            while threats:
                threats &= threats - 1
                count += 1
            order |= count << 8 * place
    return order


@kernel
def _by_the_book(
    book: NDArray[np.uint8], x: int, stones: int, low: int, high: int
) -> tuple[int, int]:
    """Returns the exact score as both bounds if the book has the position, and else (low, high)."""
    left = moves_left(book, x, stones)
    if left == MISSING:
        return low, high
    score = np.sign(left) * _win_score(STONES + abs(left) - 1)
    return score, score


@kernel
def _exceeds(own: int, stones: int, count: int, alpha: int, arrays: SolverArrays) -> int:
    """Null-window search: finds out whether the score exceeds `alpha`.

    Returns a lower bound above `alpha` if it does, and otherwise an upper bound of at most `alpha`.
    The player to move must have no immediate win.
    """
    table = arrays.table
    arrays.node_budget[0] -= 1
    if arrays.node_budget[0] < 0:
        return GAVE_UP
    moves = _safe_moves(own, stones)
    if not moves:
        return -_win_score(count + 1)
    if count >= CELLS - 2:
        return 0

    key = own + stones  # This sum is unique to the position.
    slot = (key * HASH_MULTIPLIER >> 63 - TABLE_BITS) & (1 << TABLE_BITS) - 1
    low, high, entry = -_win_score(count + 3), _win_score(count + 2), table[slot]
    if entry >> 12 == key and entry:
        low, high = (entry >> 6 & 63) - BIAS, (entry & 63) - BIAS
    elif count == STONES:
        low, high = _by_the_book(arrays.book, own, stones, low, high)
    if low > alpha or high <= alpha:
        return low if low > alpha else high

    order, best = _move_order(own, stones, moves), -CELLS
    while order and best <= alpha:
        place = 0
        for other in range(1, COLUMNS):
            if order >> 8 * other & 255 > order >> 8 * place & 255:
                place = other
        order &= ~(255 << 8 * place)
        cell = moves & COLUMN << STRIDE * CENTRE_FIRST[place]
        reply = _exceeds(own ^ stones, stones | cell, count + 1, -alpha - 1, arrays)
        if reply == GAVE_UP:
            return GAVE_UP
        best = max(best, -reply)
    low, high = (best, high) if best > alpha else (low, best)
    table[slot] = key << 12 | low + BIAS << 6 | high + BIAS
    return best


@kernel
def _solve(own: int, stones: int, count: int, limit: int, arrays: SolverArrays) -> int:
    if _threats(own, stones) & (stones + BOTTOM):
        return min(limit, _win_score(count))
    low, high = max(-limit, -_win_score(count + 1)), min(limit, _win_score(count))
    while low < high:
        alpha = (low + high) // 2
        # Bisect, but test scores far from 0 first, because a quick win or loss is cheap to prove.
        alpha = min(alpha, low // 2) if alpha <= 0 else max(alpha, high // 2)
        bound = _exceeds(own, stones, count, alpha, arrays)
        if bound == GAVE_UP:
            return GAVE_UP
        low, high = (min(bound, high), high) if bound > alpha else (low, max(bound, low))
    return low


@kernel
def _solve_each(
    state: NDArray[np.int64], limit: int, arrays: SolverArrays, scores: NDArray[np.int64]
) -> None:
    for row in range(len(state)):
        last, stones, count = state[row, 0], state[row, 1], state[row, 2]
        scores[row] = _solve(stones ^ last, stones, count, limit, arrays)
