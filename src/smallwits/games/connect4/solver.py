"""An exact Connect Four solver: alpha-beta with null windows and a table of bounds.

The method and the scores are those of Pascal Pons' tutorial, blog.gamesolver.org. A score is for
the player to move: 0 for a draw, else 22 less the winner's stones at the end, negative for a loss.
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
BIAS = 32  # Makes a stored bound positive, in six bits.
MIXER = 0x1E3779B97F4A7C15
GAVE_UP = 99
UNLIMITED = 2**62
PARTS = 64  # Of a batch, for the threads: one position may take far longer than the next.


class Memory(NamedTuple):
    table: NDArray[np.int64]
    """An entry is one number, so threads can share them."""
    book: NDArray[np.uint8]
    node_budget: NDArray[np.int64]
    """One number: how many more positions may be searched."""


class ConnectFourSolver:
    """For the standard board. It remembers what it has proved, so related positions get quicker."""

    def __init__(self, use_book: bool = True) -> None:
        self.table = np.zeros(1 << TABLE_BITS, dtype=np.int64)
        self.book = open_book()[: None if use_book else 0]

    def score(self, state: State, limit: int = CELLS, node_budget: int = UNLIMITED) -> int | None:
        """Of one position, held within +-`limit`; None if `node_budget` positions do not settle it.

        With a limit of 1 it only tells a win, a draw and a loss apart, which is quicker.
        """
        last, stones, count = state.flatten().tolist()
        if GAME.finished(state):
            return -min(limit, _win_score(count - 1)) if GAME.outcome(state) else 0
        memory = Memory(self.table, self.book, np.array([node_budget]))
        found = _solve(stones ^ last, stones, count, limit, memory)
        return None if found == GAVE_UP else found

    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        legal = GAME.legal_moves(state.cpu())
        after = GAME.successors(state.cpu())[legal]
        scores = scores_after(GAME, self, after, distances) * -GAME.player(after)
        return torch.full(legal.shape, -torch.inf).masked_scatter(legal, scores).to(state.device)

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        def solved(part: State) -> Tensor:
            memory = Memory(self.table, self.book, np.array([UNLIMITED]))
            limit, found = CELLS if distances else 1, part.new_empty(len(part))
            _solve_each(part.contiguous().numpy(), limit, memory, found.numpy())
            return found

        scores = torch.cat([*in_parallel(solved, state.chunk(PARTS))])
        # A score counts the winner's stones, which gives the number of the last move.
        count = state[:, 2]
        last_move = CELLS + 2 - 2 * scores.abs() - (count + (scores < 0) + 1) % 2
        return (scores.sign() * (WIN - (last_move - count if distances else CELLS))).float()


@kernel
def _win_score(count: int) -> int:
    """Of a win with the next stone, when `count` are on the board."""
    return (CELLS + 1 - count) // 2


@kernel
def _threats(own: int, stones: int) -> int:
    """The empty cells that would complete a line."""
    cells = 0
    for step in DIRECTIONS:
        before, after = (own << step) & (own << 2 * step), (own >> step) & (own >> 2 * step)
        cells |= before & (own << 3 * step | own >> step) | after & (own >> 3 * step | own << step)
    return cells & (BOARD ^ stones)


@kernel
def _safe_moves(own: int, stones: int) -> int:
    """The cells that can be played without losing on the next move."""
    playable, dangers = (stones + BOTTOM) & BOARD, _threats(own ^ stones, stones)
    forced = playable & dangers
    if forced & (forced - 1):
        return 0
    return (forced or playable) & ~(dangers >> 1)


@kernel
def _move_order(own: int, stones: int, moves: int) -> int:
    """A byte per column of CENTRE_FIRST: 0 if it is not in `moves`, else 1 + its threats."""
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
    """The bounds on a score, closed if the book has the position."""
    left = moves_left(book, x, stones)
    if left == MISSING:
        return low, high
    score = np.sign(left) * _win_score(STONES + abs(left) - 1)
    return score, score


@kernel
def _exceeds(own: int, stones: int, count: int, alpha: int, memory: Memory) -> int:
    """A lower bound above `alpha`, or an upper bound up to it. The mover cannot win at once."""
    table = memory.table
    memory.node_budget[0] -= 1
    if memory.node_budget[0] < 0:
        return GAVE_UP
    moves = _safe_moves(own, stones)
    if not moves:
        return -_win_score(count + 1)
    if count >= CELLS - 2:
        return 0

    key = own + stones  # No two positions share it.
    slot = (key * MIXER >> 63 - TABLE_BITS) & (1 << TABLE_BITS) - 1
    low, high, entry = -_win_score(count + 3), _win_score(count + 2), table[slot]
    if entry >> 12 == key and entry:
        low, high = (entry >> 6 & 63) - BIAS, (entry & 63) - BIAS
    elif count == STONES:
        low, high = _by_the_book(memory.book, own, stones, low, high)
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
        reply = _exceeds(own ^ stones, stones | cell, count + 1, -alpha - 1, memory)
        if reply == GAVE_UP:
            return GAVE_UP
        best = max(best, -reply)
    low, high = (best, high) if best > alpha else (low, best)
    table[slot] = key << 12 | low + BIAS << 6 | high + BIAS
    return best


@kernel
def _solve(own: int, stones: int, count: int, limit: int, memory: Memory) -> int:
    if _threats(own, stones) & (stones + BOTTOM):
        return min(limit, _win_score(count))
    low, high = max(-limit, -_win_score(count + 1)), min(limit, _win_score(count))
    while low < high:
        alpha = (low + high) // 2
        # A quick win or loss is cheap to prove, so look far from a draw first.
        alpha = min(alpha, low // 2) if alpha <= 0 else max(alpha, high // 2)
        bound = _exceeds(own, stones, count, alpha, memory)
        if bound == GAVE_UP:
            return GAVE_UP
        low, high = (min(bound, high), high) if bound > alpha else (low, max(bound, low))
    return low


@kernel
def _solve_each(
    state: NDArray[np.int64], limit: int, memory: Memory, scores: NDArray[np.int64]
) -> None:
    for row in range(len(state)):
        last, stones, count = state[row, 0], state[row, 1], state[row, 2]
        scores[row] = _solve(stones ^ last, stones, count, limit, memory)
