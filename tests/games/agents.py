"""Test agents for any board game, whose flaws are known."""

import torch

import smallwits
from smallwits.core.agent import LowestBestMove
from smallwits.solvers.graph import state_graph


class Hashed(smallwits.Agent):
    """Derives its policy from the numbers in the state, so it is asymmetric and has some ties."""

    def __init__(self, game):
        self.game, self.asked = game, []

    def policy(self, state):
        self.asked.append(state.clone())
        mixed = (state.long() * torch.arange(3, 3 + state.shape[1]) ** 3).sum(1, keepdim=True)
        weights = ((mixed % 101) * torch.arange(1, self.game.num_moves + 1) ** 2 % 7 + 1).double()
        weights *= self.game.legal_moves(state)
        return weights / weights.sum(1, keepdim=True)


class OneSlip(smallwits.Agent):
    """Plays the lowest optimal move, except in one position, where it plays `moves`."""

    def __init__(self, game, position, moves):
        self.game, self.position, self.moves = game, position, moves
        self.perfect = LowestBestMove(smallwits.load_agent("perfect", game))

    def policy(self, state):
        policy = self.perfect.policy(state)
        slip = torch.zeros(self.game.num_moves).index_fill(0, torch.tensor(self.moves), 1)
        policy[(state == self.position).all(1)] = slip / slip.sum()
        return policy


def reached(agent, sign):
    """The positions in which the agent must move in its own games, found by a simple walk."""
    graph = state_graph(agent.game)
    own, seen, todo = set(), set(), [0]
    while todo:
        if (node := todo.pop()) not in seen and not graph.is_finished[node]:
            seen.add(node)
            moves = graph.legal[node].nonzero()[:, 0]
            if graph.players[node] == sign:
                own.add(node)
                moves = agent.policy(graph.states[node, None])[0].nonzero()[:, 0]
            todo += graph.children[node, moves].tolist()
    return sorted(own)
