"""The `Solver` interface: the exact value of each move under perfect play."""

from typing import Protocol

from torch import Tensor

from smallwits.core.game import Game, State

WIN = 32_000
"""The score of a game that is already won. A win n moves away scores WIN - n."""


class Solver(Protocol):
    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        """[batch, moves]: each move's result under perfect play, for the player who makes it.

        A win that ends the game n moves from now, this one included, scores WIN - n. Such a loss
        scores n - WIN, a draw 0, an illegal move -inf, and a move that is too hard to solve NaN.
        With `distances=False`, only the signs and the score of an immediate win need be right.
        """

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        """[batch]: the highest of each unfinished position's `move_scores`, often found faster."""


def scores_after(game: Game, solver: Solver, after: State, distances: bool) -> Tensor:
    """[batch]: the score, for X, of the move that led to each position."""
    scores, going = game.outcome(after) * WIN, ~game.finished(after)
    if going.any():
        scores[going] = solver.best_scores(after[going], distances) * game.player(after[going])
    return scores - scores.sign()


def values_of(scores: Tensor) -> Tensor:
    """Reduces scores to +1 for a win, 0 for a draw and -1 for a loss. -inf and NaN are kept."""
    return scores.sign().where(scores.isfinite(), scores)
