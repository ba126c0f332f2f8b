"""Finds an agent's worst games as X or as O, using only the rules and no solver."""

from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.solvers.game_tree import Endings, GameTree

MAX_LINES = 1000


class Worst(NamedTuple):
    result: int
    """The agent's worst result that was found: +1, 0 or -1."""
    is_exact: bool
    """Whether every reply by the opponent was tried. If not, a worse result may exist."""
    lines: Tensor
    """[lines, max_length]: the moves of up to MAX_LINES games with that result, padded with -1."""


def worst_games(agent: Agent, sign: int, width: int, generator: torch.Generator) -> Worst:
    """Tries every reply to the agent, breadth first, sampling at most `width` positions a depth."""
    game, is_exact, found = agent.game, True, list[Endings]()
    tree = GameTree(game, sign)
    for level in tree.breadth_first():
        if len(level) > width:
            level, is_exact = level[torch.randperm(len(level), generator=generator)[:width]], False
        for nodes in tree.batches(level):
            found.append(tree.expand(nodes, lambda state: agent.policy(state) > 0).endings)

    parents, moves, results = map(torch.cat, zip(*found, strict=True))
    result = int(results.min())
    worst = (results == result).nonzero()[:, 0]
    worst = worst[torch.randperm(len(worst), generator=generator)[:MAX_LINES]]
    last_moves = zip(parents[worst].tolist(), moves[worst].tolist(), strict=True)
    lines = [(*tree.line_to(node), move) for node, move in last_moves]
    padded = [[*line, *[-1] * (game.max_length - len(line))] for line in lines]
    return Worst(result, is_exact, torch.tensor(padded))
