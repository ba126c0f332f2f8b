"""Agents that look up a probability for each move of an information state."""

from torch import Tensor

from smallwits.core.agent import DRAWN, Agent
from smallwits.core.game import Game, State, information_states
from smallwits.solvers.extensive.graph import Floats, GameGraph
from smallwits.solvers.extensive.solution import solution_of


class PolicyTable(Agent):
    score_name = "probability"
    drawn_name = DRAWN

    def __init__(self, game: Game, graph: GameGraph, policy: Floats) -> None:
        self.game, self.information, self.table = game, graph.information, graph.as_table(policy)

    def policy(self, state: State) -> Tensor:
        rows = self.information.nodes(information_states(self.game, state))
        return self.table.index_select(0, rows)


def equilibrium_agent(game: Game) -> PolicyTable:
    solution = solution_of(game)
    return PolicyTable(game, solution.graph, solution.equilibrium.policy)
