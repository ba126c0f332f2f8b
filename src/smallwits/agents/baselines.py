"""The agents that need no training."""

from collections.abc import Callable

from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.game import Game, State
from smallwits.search.minimax import minimax
from smallwits.solvers.graph import state_graph
from smallwits.solvers.induction import solve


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
        self.best_name = f"its best move at depth {depth}"

    def scores(self, state: State) -> Tensor:
        return minimax(self.game, state, self.depth)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))


class PerfectAgent(Agent):
    """Takes a win on the spot, and otherwise any move that keeps the position's value."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.graph = state_graph(game)
        solution = solve(self.graph)
        can_finish = solution.wins_at_once.any(1, keepdim=True)
        self.table = normalize(solution.wins_at_once.where(can_finish, solution.optimal))

    def policy(self, state: State) -> Tensor:
        return self.table[self.graph.nodes(state)].to(state.device)


BASELINES: dict[str, Callable[[Game], Agent]] = {
    "random": RandomAgent,
    "minimax": MinimaxAgent,
    "perfect": PerfectAgent,
}
