"""TD learning of a value network by self-play: play, compute targets, and minimize a loss.

It uses the game's rules, and never a solver. conf/learner/td.yaml explains each key.
"""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Annotated, Any, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import huber_loss, mse_loss

from smallwits.agents.ntuple import afterstate_agent
from smallwits.core.agent import Agent
from smallwits.core.bounds import (
    BatchSize,
    ConfigKey,
    Discount,
    NonNegative,
    OpeningMoves,
    Probability,
)
from smallwits.core.errors import UserError
from smallwits.core.metrics import Metrics
from smallwits.core.traits import NOTHING_HIDDEN
from smallwits.learners.network import NetworkLearner
from smallwits.learners.rounds import Round
from smallwits.learners.td.chance_rollout import play_games_of_chance
from smallwits.learners.td.replay import Replay
from smallwits.learners.td.rollout import Noise, Trajectories, play_games
from smallwits.optim.updater import Updater
from smallwits.runtime.seeds import seeded_generator

PLAY_STREAM, SHUFFLE_STREAM = range(2)
"""Each round has one stream of random numbers for its games, and another for its batches."""


class ValueRows(NamedTuple):
    features: Tensor
    """[rows, inputs]"""
    targets: Tensor
    """[rows, 1]"""


@dataclass(kw_only=True, eq=False)
class ValueLearner(NetworkLearner[ValueRows]):
    """The play, the targets and the loss, which `TDLearner` and `OnlineTD` share."""

    exploration: Probability
    temperature: NonNegative = 0
    opening_moves: OpeningMoves = 0
    target: Literal["best_next", "result"] = "best_next"
    td_lambda: Probability = 0
    discount: Discount
    finished_by_rules: bool = True
    loss_name: Annotated[Literal["mse", "rmse", "huber"], ConfigKey("loss")] = "mse"
    batch_size: BatchSize
    compiled: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.build_network(outputs=1)
        self.updater = Updater(
            self.descent, self.loss, self.loss_name, self.batch_size, self.compiled
        )
        self.checkpointed = self.updater
        self.value_agent = afterstate_agent(
            self.encoding, self.network, self.finished_by_rules, self.device
        )

    def sample_noise(self, games: int, generator: torch.Generator) -> Noise:
        """Draw the random numbers that decide exploration in `games` games."""
        noise = Noise.sample(self.value_agent.positions.rules, games, self.exploration, generator)
        return noise.with_random_openings(self.opening_moves, generator)

    def play(self, noise: Noise) -> Trajectories:
        """Play the move that leads to the best value, except where `noise` says to explore."""
        positions = self.value_agent.positions
        value = positions.simulator.memoize(self.value_agent.value)
        play = play_games if self.game.traits.is_board else play_games_of_chance
        return play(positions.rules, value, noise, self.temperature)

    def targets(self, games: Trajectories) -> Tensor:
        """[games, max_length, 1]: the value that the network should give after each move."""
        results, going = games.outcomes[:, None] / self.game.stake, games.moves_left > 0
        if self.target == "result":
            for_x = results * self.discount**games.moves_left
        else:
            for_x = torch.where(going, self.discount * games.best_next, results)
        if self.target == "best_next" and self.td_lambda:
            # As in Watkins's Q(lambda), a move worse than the best cuts the trace, because the rest
            # of that game says nothing about the position's value under best play.
            for move in reversed(range(for_x.shape[1] - 1)):
                share = self.td_lambda * (going[:, move] & games.next_was_best[:, move])
                later = for_x[:, move + 1]
                if games.luck is not None:  # Its mean is 0, so taking it out removes only noise.
                    later = later - games.luck[:, move]
                for_x[:, move] = for_x[:, move].lerp(self.discount * later, share)
        return (for_x * self.sides(games))[..., None]

    def sides(self, games: Trajectories) -> Tensor:
        """[games, max_length]: -1 where the encoding shows the position from O's side, else +1."""
        return self.value_agent.positions.side(games.states.flatten(0, 1)).view_as(games.played)

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        values = self.network(features).tanh()
        if values.shape != targets.shape:  # PyTorch would broadcast them, and learn nonsense.
            raise UserError(
                f"the network gave values of shape {list(values.shape)}, and their targets have"
                f" shape {list(targets.shape)}; both must be [rows, 1], as targets[:, :1] is"
            )
        if self.loss_name == "rmse":
            return (values - targets).norm() / sqrt(len(values))
        if self.loss_name == "huber":
            return huber_loss(values, targets, delta=0.1)
        return mse_loss(values, targets) / 2

    def to_learn(self, games: Trajectories) -> Tensor:
        """[games, max_length]: True for the positions whose value must come from the network."""
        return games.moves_left > 0 if self.finished_by_rules else games.played

    def agent(self) -> Agent:
        return self.value_agent


@dataclass(kw_only=True, eq=False)
class TDLearner(ValueLearner):
    """After each round of games, fits the network to the latest target of each position seen."""

    replay_size: Annotated[int, Field(ge=1, le=10_000_000)]
    updates_per_round: Annotated[int, Field(ge=1, le=1_000_000)]
    allowed_traits = NOTHING_HIDDEN

    def __post_init__(self) -> None:
        super().__post_init__()
        self.replay: Replay | None = None

    def play_round(self) -> Round[ValueRows]:
        generator = seeded_generator(self.seed, self.round_number, PLAY_STREAM, device=self.device)
        games = self.play(self.sample_noise(self.parallel_games, generator))
        game, move = self.to_learn(games).nonzero().T
        features = self.value_agent.positions.features(games.states[game, move])
        return Round(ValueRows(features, self.targets(games)[game, move]), game, games.outcomes)

    def learn_round(self, played: Round[ValueRows], games: int) -> Metrics:
        self.replay = Replay.of(*played.rows_of_first(games)).after(self.replay, self.replay_size)
        if not (stored := len(self.replay.targets)):
            return {}
        updates = ceil(self.updates_per_round * games / self.parallel_games)
        # Shuffle the rows into full batches. In a small game, one batch holds them all.
        size = min(self.batch_size, stored)
        generator = seeded_generator(self.seed, self.round_number, SHUFFLE_STREAM, device="cpu")
        order = torch.randperm(stored, generator=generator, device="cpu")
        rows = order[: size * min(updates, stored // size)]
        loss = self.updater(self.replay.features[rows], self.replay.targets[rows], updates)
        return {"train/loss": loss / (updates * size)}

    def describe(self) -> str:
        rounds = f"{self.parallel_games:,} games and {self.updates_per_round:,} updates"
        return f"Self-play, in rounds of {rounds}; {self.updater.describe()}"

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"replay": [*self.replay] if self.replay else []}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        columns = [column.to(self.device) for column in state["replay"]]
        self.replay = Replay(*columns) if columns else None
