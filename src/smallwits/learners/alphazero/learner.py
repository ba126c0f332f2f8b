"""AlphaZero: a network guides a search, and learns what it found. It never sees a solver."""

from collections.abc import Callable
from copy import deepcopy
from typing import Annotated, Any

import torch
from pydantic import Field

from smallwits.agents.searching import SearchAgent
from smallwits.core.agent import Agent
from smallwits.core.bounds import (
    BatchSize,
    NonNegative,
    OpeningMoves,
    ParallelGames,
    Positive,
    Probability,
    Simulations,
)
from smallwits.core.encoding import Encoding
from smallwits.core.game import Game
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.evaluation.openings import random_openings
from smallwits.learners.alphazero.replay_buffer import ReplayBuffer
from smallwits.learners.alphazero.rollout import Round, TargetSettings, play_games
from smallwits.learners.provisional import Provisional
from smallwits.learners.tally import Tally
from smallwits.optim.descent import NetworkFactory, OptimizerFactory, stepwise
from smallwits.optim.losses import Loss
from smallwits.optim.precision import MixedPrecision
from smallwits.optim.updater import Updater
from smallwits.runtime.memory import require_memory
from smallwits.runtime.seeds import seeded_generator


class AlphaZero(Learner[Agent]):
    """Plays `parallel_games`, and then learns from them.

    conf/learner/alphazero.yaml explains each setting.
    """

    def __init__(
        self,
        *,
        game: Game,
        encoding: Encoding,
        model: NetworkFactory,
        optimizer: OptimizerFactory,
        player: Callable[..., SearchAgent],
        simulations: Annotated[Simulations, Field(ge=1)],
        opening_moves: OpeningMoves,
        td_lambda: Probability,
        parallel_games: ParallelGames,
        replay_size: Annotated[int, Field(ge=1, le=20_000_000)],
        replay_ratio: Annotated[float, Field(gt=0, le=1000)],
        batch_size: BatchSize,
        prior_power: NonNegative = 0.5,
        value_scale: NonNegative = 5.0,
        trace_cutoff: Positive = 0.25,
        replayed_share: Probability = 0.4,
        averaged_share: Probability = 0.05,
        value_loss_weight: NonNegative = 2.0,
        mixed_precision: bool = False,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        network = model(encoding.width, game.num_moves + 1).to(device)
        self.updater = Updater(
            network,
            stepwise(optimizer(network.parameters())),
            Loss.POLICY_AND_VALUE,
            batch_size,
            compiled=True,
            value_weight=value_loss_weight,
            mixed_precision=mixed_precision,
        )
        if device == "cpu":
            need = batch_size * self.updater.floats_per_row()
            require_memory(need, f"learner.batch_size={batch_size}")
        self.player = player(deepcopy(network))
        self.game, self.encoding = game, encoding
        self.simulations = simulations
        self.opening_moves = opening_moves
        self.targets = TargetSettings(td_lambda, trace_cutoff, prior_power, value_scale)
        self.parallel_games = parallel_games
        self.replay_size = replay_size
        self.replay_ratio = replay_ratio
        self.replayed_share, self.averaged_share = replayed_share, averaged_share
        self.mixed_precision, self.seed, self.device = mixed_precision, seed, device
        self.replay = ReplayBuffer.empty(game)
        self.tally = Tally()
        self.positions = self.updates = 0
        self.losses: Metrics = {}
        self.provisional = Provisional(self)
        self._round: Round | None = None

    def step(self, limit: int) -> Metrics:
        number, start = divmod(self.progress, self.parallel_games)
        played = self._round  # Read first, since loading a state forgets it.
        self.provisional.undo()
        # A round depends on nothing but its number and the weights, so a resume plays it again.
        played = self._round = played or self._play(number)
        tally = Tally.of(played.outcomes[start : start + limit])
        self.tally = self.tally.plus(tally)
        self.progress += sum(tally)
        if games := self.progress % self.parallel_games:
            with self.provisional.learning():
                self._learn(played.first(games), number)
        else:
            self._learn(played.rows, number)
            self._round = None
        return self.losses | tally.rates()

    def agent(self) -> Agent:
        return self.player

    def describe(self) -> str:
        return (
            f"AlphaZero, {self.parallel_games:,} games at once, {self.simulations:,} simulations"
            f" a move; {self.updater.describe()}"
        )

    def report(self) -> Report:
        return self.tally.report() + Report({"train/positions": self.positions}, "")

    def state_dict(self) -> dict[str, Any]:
        return {
            **self.updater.state_dict(),
            **self.provisional.state_dict(),
            "average": self.player.network.state_dict(),
            "replay": self.replay._asdict(),
            "tally": self.tally._asdict(),
            "positions": self.positions,
            "updates": self.updates,
            "losses": self.losses,
        }

    def state_for_play(self) -> dict[str, Any]:
        """One network's weights, in 16 bits. Training can go on from it, with nothing to replay."""
        state = self.state_dict()
        for key in self.provisional.state_dict():  # It would hold a whole second state.
            del state[key]
        weights = {k: v.half() if v.is_floating_point() else v for k, v in state["average"].items()}
        return state | {
            "network": weights,
            "average": weights,
            "optimizer": state["optimizer"] | {"state": {}},
            "replay": ReplayBuffer.empty(self.game)._asdict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.provisional.load_state_dict(state)
        self.updater.load_state_dict(state)
        self.player.network.load_state_dict(state["average"])
        self.replay, self.tally = ReplayBuffer(**state["replay"]), Tally(**state["tally"])
        self.positions, self.updates = state["positions"], state["updates"]
        self.progress, self.losses, self._round = sum(self.tally), state["losses"], None

    def _play(self, number: int) -> Round:
        generator = seeded_generator(self.seed, number, 0, device="cpu")
        lengths = torch.randint(self.opening_moves + 1, (self.parallel_games,), generator=generator)
        openings = random_openings(self.game, lengths, generator).states
        agent = self.player.with_simulations(self.simulations)
        if self.mixed_precision:
            agent.network = MixedPrecision(agent.network)
        return play_games(agent, openings, self.targets, generator)

    def _learn(self, rows: ReplayBuffer, number: int) -> None:
        generator = seeded_generator(self.seed, number, 1, device="cpu")
        new, size = len(rows.states), self.updater.batch_size
        self.positions += new
        kept = min(self.replay_size, max(new, int(self.replayed_share * self.positions)))
        self.replay = self.replay.extended(rows, kept)
        batches, loss = max(1, round(self.replay_ratio * new / size)), 0.0
        for _ in range(batches):
            states, policies, values = (
                part.to(self.device) for part in self.replay.sample(self.game, size, generator)
            )
            shown = self.encoding.to_shown(policies, states)
            loss += self.updater(self.encoding(states), torch.cat([shown, values[:, None]], dim=1))
            self.updates += 1
            self._average(1 / (1 + self.averaged_share * self.updates))
        self.losses = {"train/loss": loss / (batches * size)}

    def _average(self, weight: float) -> None:
        """It does what a falling learning rate would, with no need to know the budget."""
        learned = self.updater.network.state_dict()
        for name, mean in self.player.network.state_dict().items():
            mean.copy_(
                mean.lerp(learned[name], weight) if mean.is_floating_point() else learned[name]
            )
