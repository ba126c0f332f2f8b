"""The worst games that an agent's own moves allow. Only the rules judge them."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.solvers import limits
from smallwits.solvers.game_tree import GameTree

ANY_RESULT = -1
LINES = 1000


class Worst(NamedTuple):
    result: int
    """For the agent: +1, 0 or -1."""
    is_exact: bool
    """Whether it met every reply. If not, it may do worse still."""
    lines: Tensor
    """[lines, max_length]: the moves of some games with that result, and then -1."""


def worst_games(agent: Agent, sign: int, width: int, generator: torch.Generator) -> Worst:
    """Move by move, keeping at most `width` positions of each."""
    game, nodes, is_exact = agent.game, torch.tensor([0]), True
    tree = GameTree(game, sign, ANY_RESULT)
    tree.endings = []
    while len(nodes):
        if len(nodes) > width:
            nodes, is_exact = nodes[torch.randperm(len(nodes), generator=generator)[:width]], False
        parts = nodes.split(limits.chunk_size(game))
        nodes = torch.cat([tree.expand(p, lambda s: agent.policy(s) > 0) for p in parts])

    endings = torch.cat(tree.endings)
    result = int(endings[:, 2].min())
    endings = endings[endings[:, 2] == result]
    endings = endings[torch.randperm(len(endings), generator=generator)[:LINES]]
    lines = [(*tree.line_to(node), move) for node, move, _ in endings.tolist()]
    padded = [[*line, *[-1] * (game.max_length - len(line))] for line in lines]
    return Worst(result, is_exact, torch.tensor(padded))
