"""python -m experiments.delaying_defender RUN GAMES: an agent's wins as X against perfect play.

The defender picks at random among the moves with the solver's best score, so in a lost position it
delays the loss for as long as possible.
"""

import sys

import torch
from torch import Tensor

import smallwits
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.game import Game, State
from smallwits.core.registry import spec_of
from smallwits.evaluation.intervals import wilson
from smallwits.evaluation.match import play_out


class DelayingDefender(Agent):
    def __init__(self, game: Game) -> None:
        self.game, self.solver = game, spec_of(game).solver(game)

    def policy(self, state: State) -> Tensor:
        distinct, rows = state.unique(dim=0, return_inverse=True)
        scores = self.solver.move_scores(distinct)
        return normalize(argmax_mask(scores, scores.isfinite()))[rows]


def wins_as_x(agent: Agent, games: int) -> int:
    game, generator = agent.game, torch.Generator().manual_seed(0)
    seats = {1: agent, -1: DelayingDefender(game)}
    outcomes, _ = play_out(seats, torch.empty(games, 0, dtype=torch.long), generator)
    return outcomes.count(1)


def main(run: str, games: str) -> None:
    wins = wins_as_x(smallwits.load_agent(run), int(games))
    print(f"As X it won {wins:,} of {int(games):,}: {wilson(wins, int(games))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
