"""python -m experiments.plain_walk AGENT: does it win Connect Four as X against every reply?

This is an independent check on `prove`. It uses only the rules: no solver, hash table or symmetry.
"""

import sys
from collections import Counter

import numpy as np
import torch

import smallwits
from smallwits.core.agent import Agent
from smallwits.core.game import State

AT_ONCE = 50_000


def walk(agent: Agent, level: State) -> tuple[int, Counter[int]]:
    """Follows the agent's moves as X, and all of O's replies, breadth first from `level`.

    Returns the number of positions that the agent was asked about, and a count of the game-ending
    moves by outcome.
    """
    game, asked, results = agent.game, 0, Counter[int]()
    while len(level):
        own, going = game.player(level)[0] > 0, []
        asked += len(level) if own else 0
        for state in level.split(AT_ONCE):
            allowed = agent.policy(state) > 0 if own else game.legal_moves(state)
            rows, moves = allowed.nonzero().T
            after = game.step(state[rows], moves)
            over = game.finished(after)
            results.update(game.outcome(after[over]).long().tolist())
            going.append(after[~over])
        level = torch.cat(going)
        keys = (level[:, 0] + level[:, 1]).numpy()  # No two positions share this sum.
        level = level[np.unique(keys, return_index=True)[1]]
    return asked, results


def main(name: str) -> None:
    agent = smallwits.load_agent(name)
    asked, results = walk(agent, agent.game.initial(1, "cpu"))
    print(f"Positions asked about: {asked:,}.")
    print(f"Last moves: {results[1]:,} won, {results[0]:,} drawn and {results[-1]:,} lost.")


if __name__ == "__main__":
    main(*sys.argv[1:])
