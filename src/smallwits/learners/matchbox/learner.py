"""Matchbox learning, as in MENACE: a win adds beads for the moves played, and a loss removes them.

Each position has a box, and each move a colour of bead. The agent moves by drawing a bead.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from smallwits.agents.baselines import BASELINES
from smallwits.agents.matchbox import BoxIndex, MatchboxAgent
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game, title
from smallwits.core.metrics import Metrics, Report
from smallwits.learners.matchbox.rollout import WHEN_EMPTY, BeadRules, Boxes, play_and_reward
from smallwits.learners.tally import PlayingLearner
from smallwits.models import Matchboxes
from smallwits.runtime.seeds import derive_seed
from smallwits.solvers.graph import state_graph
from smallwits.solvers.limits import SMALL, GameTooLargeError

Reward = Annotated[int, Field(ge=-10_000, le=10_000)]
GAMES_PER_STEP = 100_000
"""The most games in one call to Numba, which cannot be interrupted."""


@dataclass(kw_only=True, eq=False)
class Beads(PlayingLearner):
    """The matchbox learner, which updates after every game. docs/learners.md has its settings."""

    game: Game
    model: Matchboxes
    win: Reward
    tie: Reward
    loss: Reward
    when_empty: Literal["refill", "resign", "guess"]
    boost: Reward
    clear_others: bool
    opponent: Literal["self", "random", "perfect"]
    seat: Literal["both", "x", "o"]
    seed: int = 0
    device: str = "cpu"

    def __post_init__(self) -> None:
        game = self.game
        if self.device != "cpu":
            raise UserError("matchboxes are updated only on the CPU; use device=cpu")
        if self.opponent == "self" and self.seat != "both":
            raise UserError(f"learner.seat={self.seat} needs learner.opponent=random or perfect")
        try:
            graph, index = state_graph(game), BoxIndex.of(game, self.model.symmetry)
        except GameTooLargeError:
            raise UserError(
                f"matchboxes need a box for each position, and {title(game)} has over"
                f" {SMALL:,}; choose a network, such as model=policy_value_net"
            ) from None

        # With symmetry, only one of a set of symmetric positions or moves gets beads of its own.
        is_box = (index.box == torch.arange(len(graph)))[:, None]
        has_beads = is_box & graph.legal & (index.colour == torch.arange(game.num_moves))
        initial_beads = self.model.fill(has_beads, graph.depths // 2)
        self.matchbox_agent = MatchboxAgent(game, index, initial_beads.clone())
        self.boxes = Boxes(
            graph=graph.arrays()._replace(children=index.box[graph.children].numpy()),
            beads=self.matchbox_agent.beads.numpy(),
            initial_beads=initial_beads.numpy(),
            opponent_beads=_opponent_beads(game, self.opponent).numpy(),
        )

        # The learner's side (+1 for X, -1 for O) in even-numbered and in odd-numbered games.
        seats = (1, -1) if self.seat == "both" else (SEATS[self.seat.upper()],) * 2
        self.bead_rules = BeadRules(
            win=self.win,
            tie=self.tie,
            loss=self.loss,
            boost=self.boost,
            clear_others=self.clear_others,
            when_empty=WHEN_EMPTY[self.when_empty],
            opponent_seats=(0, 0) if self.opponent == "self" else (-seats[0], -seats[1]),
            max_length=game.max_length,
        )
        has_a_choice = has_beads.any(1) & (graph.legal.sum(1) > 1)
        self.box_count = int((has_a_choice & torch.isin(graph.players, torch.tensor(seats))).sum())
        self.random_key = derive_seed(self.seed)

    def step(self, limit: int) -> Metrics:
        first_game, games = self.progress, min(limit, GAMES_PER_STEP)
        outcomes = play_and_reward(self.boxes, self.bead_rules, self.random_key, first_game, games)
        self.progress += games
        return self.count_outcomes(torch.from_numpy(outcomes))

    def agent(self) -> Agent:
        return self.matchbox_agent

    def describe(self) -> str:
        against = "each other" if self.opponent == "self" else f"a {self.opponent} player"
        return f"{self.box_count:,} matchboxes with a choice to make, playing {against}"

    def report(self) -> Report:
        empty = int((self.boxes.initial_beads.any(1) & ~self.boxes.beads.any(1)).sum())
        if not empty or self.when_empty != "resign":
            return super().report()
        notes = [f"{empty:,} boxes are empty."]
        if not self.boxes.beads[0].any():
            notes.append("The opening box is one of them, so in training it resigns every game.")
        notes.append("In play, and in the figures below, an empty box picks a move at random.")
        return super().report() + Report({}, " ".join(notes))

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"beads": self.matchbox_agent.beads}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        beads = state["beads"]
        if (beads < 0).any() or beads[self.boxes.initial_beads == 0].any():
            raise ValueError("the stored beads are negative, or belong to moves that have none")
        super().load_state_dict(state)
        self.matchbox_agent.beads.copy_(beads)


def _opponent_beads(game: Game, opponent: str) -> Tensor:
    """[nodes, moves]: one bead for each move that the opponent may make; it picks uniformly."""
    graph = state_graph(game)
    choices, going = graph.legal.clone(), ~graph.is_finished
    if opponent != "self":
        choices[going] = BASELINES[opponent](game).policy(graph.states[going]) > 0
    return choices.long()
