"""Agents that look up a probability for each move of an information state."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from smallwits.core.agent import DRAWN, Agent
from smallwits.core.game import Game, State, information_states
from smallwits.solvers.extensive.graph import Floats, GameGraph
from smallwits.solvers.extensive.sequence_form import SequenceForm
from smallwits.solvers.extensive.solution import solution_of


class PolicyTable(Agent):
    score_name = "probability"
    drawn_name = DRAWN

    def __init__(self, game: Game, graph: GameGraph, policy: Floats) -> None:
        self.game, self.information, self.table = game, graph.information, graph.as_table(policy)

    def policy(self, state: State) -> Tensor:
        rows = self.information.nodes(information_states(self.game, state))
        return self.table.index_select(0, rows)


@dataclass(eq=False)
class SequenceTable(Agent):
    game: Game
    form: SequenceForm
    policies: dict[int, Floats]
    """By seat: [sequences], the probability of each one's last move."""
    score_name = "probability"
    drawn_name = DRAWN

    def policy(self, state: State) -> Tensor:
        legal, players = self.game.legal_moves(state), self.game.player(state)
        policy, has_choice = legal.double(), legal.sum(1) > 1
        for sign, own in self.policies.items():
            if (rows := has_choice & (players == sign)).any():
                first = self.form.treeplexes[sign].first[self.form.numbers(sign, state[rows])]
                sequences = first[:, None] + legal[rows].cumsum(1).numpy() - 1
                policy[rows] *= torch.from_numpy(own[sequences])
        return policy

    def is_sound(self) -> bool:
        """Whether its arrays are distributions, so that they are exactly how it plays."""
        for sign, own in self.policies.items():
            first = self.form.treeplexes[sign].first
            if len(own) != first[-1] or not own.min() >= 0:
                return False
            if np.abs(np.add.reduceat(own, np.append(0, first[:-1])) - 1).max() > 1e-13:
                return False
        return True


def equilibrium_agent(game: Game) -> PolicyTable:
    solution = solution_of(game)
    return PolicyTable(game, solution.graph, solution.equilibrium.policy)
