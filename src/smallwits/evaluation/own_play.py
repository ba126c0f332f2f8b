"""The positions that an agent's own moves let an opponent reach, in either seat."""

import torch
from torch import Tensor

from smallwits.agents.answers import Answers
from smallwits.core.agent import Agent, ask
from smallwits.core.game import SEATS, State
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.game_tree import GameTree

ANY_RESULT = -1


def own_play(agent: Agent) -> Answers:
    """Its answers there. They decide every figure of an audit but the counts of mistakes."""
    game, answers = agent.game, Answers()

    def choose(state: State) -> Tensor:
        policy, best = answers[state] = ask(agent, state, game.legal_moves(state))
        add(len(state))
        return best | (policy > 0)

    with counting("Following its own play") as add:
        for sign in SEATS.values():
            tree, waiting = GameTree(game, sign, ANY_RESULT), [torch.tensor([0])]
            while waiting:
                if len(new := tree.expand(waiting.pop(), choose)):
                    waiting += new.split(limits.chunk_size(game))
    return answers
