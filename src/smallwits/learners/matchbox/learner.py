"""Matchbox learning: the moves of a good game gain beads, and those of a bad one lose them."""

from typing import Annotated, Any, Literal

import torch
from pydantic import Field
from torch import Tensor

from smallwits.agents.baselines import BASELINES
from smallwits.agents.matchbox import MatchboxAgent, Shelf
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game, title
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.learners.matchbox.rollout import WHEN_EMPTY, Boxes, Regime, play_and_reward
from smallwits.learners.tally import Tally
from smallwits.models import Matchboxes
from smallwits.runtime.seeds import derive_seed
from smallwits.solvers.graph import state_graph
from smallwits.solvers.limits import SMALL, GameTooLargeError

Reward = Annotated[int, Field(ge=-10_000, le=10_000)]
GAMES_PER_STEP = 100_000


class Beads(Learner[Agent]):
    def __init__(
        self,
        *,
        game: Game,
        model: Matchboxes,
        win: Reward,
        tie: Reward,
        loss: Reward,
        when_empty: Literal["refill", "resign", "guess"],
        boost: Reward,
        clear_others: bool,
        opponent: Literal["self", "random", "perfect"],
        seat: Literal["both", "x", "o"],
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        if device != "cpu":
            raise UserError("matchboxes learn one game after another, on the CPU; use device=cpu")
        if opponent == "self" and seat != "both":
            raise UserError(f"learner.seat={seat} needs learner.opponent=random or perfect")
        try:
            graph, shelf = state_graph(game), Shelf.of(game, model.symmetry)
        except GameTooLargeError:
            raise UserError(
                f"matchboxes need a box for each position, and {title(game)} has over"
                f" {SMALL:,}; choose a network, such as model=policy_value_net"
            ) from None
        is_box = (shelf.box == torch.arange(len(graph)))[:, None]
        colours = is_box & graph.legal & (shelf.colour == torch.arange(game.num_moves))
        first_fill = model.fill(colours, graph.depths // 2)
        self.player = MatchboxAgent(game, shelf, first_fill.clone())
        self.boxes = Boxes(
            beads=self.player.beads.numpy(),
            first_fill=first_fill.numpy(),
            opponent=_choices(game, opponent).numpy(),
            next_box=shelf.box[graph.children].numpy(),
            player=graph.players.long().numpy(),
            finished=graph.is_finished.numpy(),
            outcome=graph.outcomes.long().numpy(),
        )
        own = (1, -1) if seat == "both" else (SEATS[seat.upper()],) * 2
        self.regime = Regime(
            win=win,
            tie=tie,
            loss=loss,
            boost=boost,
            clear_others=clear_others,
            when_empty=WHEN_EMPTY[when_empty],
            outside_seats=(0, 0) if opponent == "self" else (-own[0], -own[1]),
            max_length=game.max_length,
        )
        has_a_choice = colours.any(1) & (graph.legal.sum(1) > 1)
        self.box_count = int((has_a_choice & torch.isin(graph.players, torch.tensor(own))).sum())
        self.opponent = opponent
        self.key = derive_seed(seed)
        self.tally = Tally()

    def step(self, limit: int) -> Metrics:
        games = min(limit, GAMES_PER_STEP)
        outcomes = play_and_reward(self.boxes, self.regime, self.key, self.progress, games)
        tally = Tally.of(torch.from_numpy(outcomes))
        self.tally = self.tally.plus(tally)
        self.progress += games
        return tally.rates()

    def agent(self) -> Agent:
        return self.player

    def describe(self) -> str:
        against = "each other" if self.opponent == "self" else f"a {self.opponent} player"
        return f"{self.box_count:,} matchboxes with a choice to make, playing {against}"

    def report(self) -> Report:
        empty = int((self.boxes.first_fill.any(1) & ~self.boxes.beads.any(1)).sum())
        if not empty or self.regime.when_empty != WHEN_EMPTY["resign"]:
            return self.tally.report()
        dead = (
            ""
            if self.boxes.beads[0].any()
            else " The opening box is one, so it resigns every game."
        )
        note = f"{empty:,} boxes are empty.{dead} In play, and in the figures below, they guess."
        return self.tally.report() + Report({}, note)

    def state_dict(self) -> dict[str, Any]:
        return {"beads": self.player.beads, "tally": self.tally._asdict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        beads = state["beads"]
        if (beads < 0).any() or beads[self.boxes.first_fill == 0].any():
            raise ValueError("beads that no box can hold")
        self.player.beads.copy_(beads)
        self.tally = Tally(**state["tally"])
        self.progress = sum(self.tally)


def _choices(game: Game, opponent: str) -> Tensor:
    """[nodes, moves]: 1 for each move that a built-in agent may make; it picks evenly."""
    graph = state_graph(game)
    choices, going = graph.legal.clone(), ~graph.is_finished
    if opponent != "self":
        choices[going] = BASELINES[opponent](game).policy(graph.states[going]) > 0
    return choices.long()
