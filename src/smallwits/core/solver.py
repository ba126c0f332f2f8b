"""The Solver seam."""

from typing import Protocol

from torch import Tensor

from smallwits.core.game import Game, State

WIN = 32_000
"""The score of a won game. Each move that is still to be made takes 1 off."""


class Solver(Protocol):
    def move_scores(self, state: State, distances: bool = True) -> Tensor:
        """What perfect play makes of each move, for the mover: [batch, moves].

        A win that ends the game n moves from now, this one included, scores WIN - n. Such a loss
        scores n - WIN, a draw 0, an illegal move -inf, and a move that is out of reach NaN.
        Without `distances` only the signs, and a win on the spot, need be right.
        """

    def best_scores(self, state: State, distances: bool = True) -> Tensor:
        """[batch]: the greatest of each unfinished position's `move_scores`, for less work."""


def scores_after(game: Game, solver: Solver, after: State, distances: bool) -> Tensor:
    """[batch]: the score, for X, of the move that led to each position."""
    scores, going = game.outcome(after) * WIN, ~game.finished(after)
    if going.any():
        scores[going] = solver.best_scores(after[going], distances) * game.player(after[going])
    return scores - scores.sign()


def values_of(scores: Tensor) -> Tensor:
    """+1 for a win, 0 for a draw and -1 for a loss. It keeps -inf and NaN."""
    return scores.sign().where(scores.isfinite(), scores)
