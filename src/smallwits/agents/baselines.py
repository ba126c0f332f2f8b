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

QUICK_LEAVES, MAX_LEAVES = 200_000, 50_000_000


class RandomAgent(Agent):
    drawn_name = "a random move"

    def __init__(self, game: Game) -> None:
        self.game = game

    def policy(self, state: State) -> Tensor:
        return normalize(self.game.legal_moves(state))


class MinimaxAgent(Agent):
    """The classic opponent: it looks a few moves ahead, and counts the open lines."""

    score_name = "score"

    def __init__(self, game: Game, depth: int = 4) -> None:
        self.game, self.depth = game, depth
        self.effort = 1 + _choices(game) ** depth // 10  # A leaf is cheap beside a network.
        self.best_name = f"its best move at depth {depth}"

    def with_depth(self, depth: int) -> Agent:
        first = _choices(self.game)
        # Where a move fills a cell, each leaves one fewer.
        fills = self.game.max_length <= first
        plies = range(min(depth, self.game.max_length))
        if prod(first - fills * ply for ply in plies) > MAX_LEAVES:
            raise UserError(f"depth={depth} means over {MAX_LEAVES:,} positions a move; lower it")
        return MinimaxAgent(self.game, len(plies))

    def scores(self, state: State) -> Tensor:
        return minimax(self.game, state, self.depth)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))


class PerfectAgent(Agent):
    """Takes a win on the spot, and otherwise any move that keeps the position's value."""

    def __init__(self, game: Game, solver: Solver | None = None) -> None:
        if not solver:
            table_of(game)  # It refuses a game that is too large.
        self.game, self.solver = game, solver or TableSolver(game)

    def policy(self, state: State) -> Tensor:
        scores = self.solver.move_scores(state, distances=False)
        return normalize(argmax_mask(scores.sign() + (scores == WIN - 1), scores.isfinite()))


def quick_minimax(game: Game) -> MinimaxAgent:
    """On a wide board it looks less far, so that a move takes about a second or less."""
    return MinimaxAgent(game, max(d for d in (1, 2, 3, 4) if _choices(game) ** d <= QUICK_LEAVES))


def _choices(game: Game) -> int:
    return int(game.legal_moves(game.initial(1, "cpu")).sum())


BASELINES: dict[str, Callable[[Game], Agent]] = {
    "random": RandomAgent,
    "minimax": MinimaxAgent,
    "perfect": PerfectAgent,
    "mcts": MCTSAgent,
}
