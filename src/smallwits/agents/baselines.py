"""The agents that need no training."""

from collections.abc import Callable
from math import prod

from torch import Tensor

from smallwits.agents.mcts import MCTSAgent
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.errors import UserError
from smallwits.core.game import Game, State
from smallwits.core.solver import WIN, Solver
from smallwits.search.minimax import minimax
from smallwits.solvers.tables import TableSolver, table_of

QUICK_LEAVES = 200_000
"""About as many positions as minimax can search in a second."""
MAX_LEAVES = 50_000_000
"""A depth that would search more positions than this for one move is refused."""


class RandomAgent(Agent):
    drawn_name = "a random move"

    def __init__(self, game: Game) -> None:
        self.game = game

    def policy(self, state: State) -> Tensor:
        return normalize(self.game.legal_moves(state))


class MinimaxAgent(Agent):
    """Searches `depth` moves ahead, and scores leaves by the rows each side can still fill."""

    score_name = "score"

    def __init__(self, game: Game, depth: int = 4) -> None:
        self.game, self.depth = game, depth
        # `effort` counts network evaluations, and a leaf is taken to cost a tenth of one.
        self.effort = 1 + _opening_move_count(game) ** depth // 10
        self.best_name = f"its best move at depth {depth}"

    def with_depth(self, depth: int) -> Agent:
        first = _opening_move_count(self.game)
        # In a game whose moves fill cells, each move leaves one choice fewer for the next.
        lost_per_ply = 1 if self.game.max_length <= first else 0
        plies = range(min(depth, self.game.max_length))
        if prod(first - lost_per_ply * ply for ply in plies) > MAX_LEAVES:
            raise UserError(
                f"depth={depth} searches over {MAX_LEAVES:,} positions a move; lower it"
            )
        return MinimaxAgent(self.game, len(plies))

    def scores(self, state: State) -> Tensor:
        return minimax(self.game, state, self.depth)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))


class PerfectAgent(Agent):
    """Takes an immediate win if there is one, and otherwise any move that is optimal."""

    def __init__(self, game: Game, solver: Solver | None = None) -> None:
        if not solver:
            table_of(game)  # Raises an error now if the game is too large to solve.
        self.game, self.solver = game, solver or TableSolver(game)

    def policy(self, state: State) -> Tensor:
        scores = self.solver.move_scores(state, distances=False)
        return normalize(argmax_mask(scores.sign() + (scores == WIN - 1), scores.isfinite()))


def quick_minimax(game: Game) -> MinimaxAgent:
    """Minimax at the greatest depth, up to 4, at which a move takes about a second or less."""
    moves = _opening_move_count(game)
    return MinimaxAgent(game, max(depth for depth in (1, 2, 3, 4) if moves**depth <= QUICK_LEAVES))


def _opening_move_count(game: Game) -> int:
    return int(game.legal_moves(game.initial(1, "cpu")).sum())


BASELINES: dict[str, Callable[[Game], Agent]] = {
    "random": RandomAgent,
    "minimax": MinimaxAgent,
    "perfect": PerfectAgent,
    "mcts": MCTSAgent,
}
