"""TD learning of a value network by self-play. It uses the game's rules, and never a solver."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor
from torch.nn.functional import pad

from smallwits.agents.afterstate import AfterstateAgent
from smallwits.agents.ntuple import NTupleAgent
from smallwits.core.agent import Agent
from smallwits.core.bounds import BatchSize, Discount, NonNegative, OpeningMoves, Probability
from smallwits.core.encoding import Encoding
from smallwits.core.metrics import Metrics
from smallwits.learners.rounds import Provisional, Round, RoundLearner
from smallwits.learners.td.one_by_one import EncodedGraph, NoiseArrays, TDSettings, play_and_learn
from smallwits.learners.td.rollout import Noise, Trajectories, play_games
from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.descent import NetworkFactory, OptimizerFactory, refuse_lbfgs
from smallwits.optim.losses import Loss
from smallwits.optim.updater import Updater
from smallwits.runtime.seeds import seeded_generator

NOISE_BLOCK = 500
"""With `parallel_games=1`, the random numbers for this many games are drawn at once, because
seeding a generator takes longer than playing a game."""


class ValueRows(NamedTuple):
    """Training examples in the order of play. A position that earns n updates is in n rows."""

    features: Tensor
    """[rows, inputs]"""
    targets: Tensor
    """[rows, 1]: the value to learn, for the player from whose side the position is shown."""


@dataclass(kw_only=True, eq=False)
class TDLearner(RoundLearner[ValueRows]):
    """Plays a round of games, then fits the network to a value target for each position.

    docs/learners.md explains each key.
    """

    encoding: Encoding
    model: NetworkFactory
    optimizer: OptimizerFactory
    target: Literal["best_next", "result"] = "best_next"
    td_lambda: Probability = 0
    discount: Discount
    exploration: Probability
    temperature: NonNegative = 0
    opening_moves: OpeningMoves = 0
    finished_by_rules: bool = True
    update_per_error: Annotated[float, Field(ge=0, le=100)] | None = None
    update_floor: Probability = 1
    error_tolerance: Probability = 0
    batch_size: BatchSize
    compiled: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        network = self.model(self.encoding.width, 1).to(self.device)
        optimizer = refuse_lbfgs(self.optimizer(network.parameters()))
        self.updater = Updater(network, optimizer, Loss.VALUE, self.batch_size, self.compiled)
        self.provisional = Provisional(self.updater)  # TD has only weight updates to undo.
        suits_ntuple_agent = (
            isinstance(network, NTupleNetwork) and self.finished_by_rules and self.device == "cpu"
        )
        agent_class = NTupleAgent if suits_ntuple_agent else AfterstateAgent
        self.value_agent = agent_class(
            self.game, self.encoding, network, self.finished_by_rules, torch.device(self.device)
        )

    def step(self, limit: int) -> Metrics:
        if self._can_step_in_numba():
            return self._step_in_numba(limit)
        return super().step(limit)

    def play_round(self) -> Round[ValueRows]:
        positions = self.value_agent.positions
        rules, value = positions.rules, positions.simulator.memoize(self.value_agent.value)
        noise = self._next_noise(self.parallel_games)
        games = play_games(rules, value, noise, self.temperature)
        outcomes = rules.outcome(games.states[:, -1])
        states, targets = games.states.flatten(0, 1), self.targets(games, outcomes).flatten()

        # Decide how many updates each position gets, and repeat its row that many times.
        updates = games.played.flatten().long()
        if self.finished_by_rules:
            updates *= ~rules.finished(states)
        if self.update_per_error is not None:
            # A NaN error still earns updates, so that the loss is NaN and the trainer stops.
            errors = (targets - value(states)).abs().nan_to_num(1)
            excess = (errors - self.error_tolerance).clamp(min=0)
            rounding = noise.rounding.flatten()
            updates *= (self.update_floor + self.update_per_error * excess + rounding).long()
        repeated = torch.repeat_interleave(updates)
        states, targets = states[repeated], targets[repeated]

        rows = ValueRows(positions.features(states), (targets * positions.side(states))[:, None])
        return Round(rows, repeated // rules.max_length, outcomes)

    def targets(self, games: Trajectories, outcomes: Tensor) -> Tensor:
        """[games, max_length]: the target value, for X, of the position after each move."""
        moves_left = games.played.sum(1, keepdim=True) - games.played.cumsum(1)
        if self.target == "result":
            return outcomes[:, None] * self.discount**moves_left
        rules = self.value_agent.positions.rules
        mover = rules.player(games.states.flatten(0, 1)).view_as(moves_left)
        going = moves_left > 0
        targets = torch.where(going, self.discount * mover * games.best_next, outcomes[:, None])
        if not self.td_lambda:
            return targets
        # As in Watkins's Q(lambda), a move worse than the best cuts the trace, because the rest of
        # that game says nothing about the position's value under best play.
        for move in reversed(range(targets.shape[1] - 1)):
            share = self.td_lambda * (going[:, move] & games.next_was_best[:, move])
            targets[:, move] = targets[:, move].lerp(self.discount * targets[:, move + 1], share)
        return targets

    def learn_round(self, played: Round[ValueRows], games: int) -> Metrics:
        features, targets = played.rows_of_first(games)
        loss, rows = self.updater(features, targets), len(features)
        new_games = games - self.progress % self.parallel_games
        return _mean_loss(loss, rows) | {"train/rows_per_game": rows / new_games}

    def learn_cut_round(self, played: Round[ValueRows], games: int) -> Metrics:
        """Learn the full batches permanently, and only the last, partial batch provisionally.

        TD learns rows in order, so the full batches are the same as if the round had not been cut.
        They are dropped from the open round, which the checkpoint stores.
        """
        features, targets = played.rows
        rows = int((played.game_of_row < games).sum())
        full = rows - rows % self.batch_size
        loss = self.updater(features[:full], targets[:full])
        rest = ValueRows(features[full:], targets[full:])
        self.open_round = Round(rest, played.game_of_row[full:], played.outcomes)
        if rows > full:
            with self.provisional.learning():
                loss += self.updater(features[full:rows], targets[full:rows])
        new_games = games - self.progress % self.parallel_games
        return _mean_loss(loss, rows) | {"train/rows_per_game": full / new_games}

    def sample_noise(self, games: int, generator: torch.Generator) -> Noise:
        """Draw the random numbers that decide exploration in `games` games."""
        noise = Noise.sample(self.value_agent.positions.rules, games, self.exploration, generator)
        return noise.with_random_openings(self.opening_moves, generator)

    def agent(self) -> Agent:
        return self.value_agent

    def describe(self) -> str:
        one_by_one = self.parallel_games == 1
        games = "one game at a time" if one_by_one else f"{self.parallel_games:,} games at once"
        line = f"Self-play, {games}; {self.updater.describe()}"
        if self.updater.fallback_reason and (one_by_one or self.batch_size == 1):
            line += "\nSingle updates by autograd are very slow: try experiment=large_batch."
        return line

    def state_dict(self) -> dict[str, Any]:
        pending = None
        if self.open_round is not None:
            # The weights have changed since the round was played, so it cannot be played again.
            # The file numbers games from the start of the run, and omits outcomes already tallied.
            tallied = self.progress % self.parallel_games
            pending = self.open_round.rows._asdict() | {
                "game_of_row": self.open_round.game_of_row + (self.progress - tallied),
                "outcomes": self.open_round.outcomes[tallied:],
            }
        return super().state_dict() | self.updater.state_dict() | {"pending": pending}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.updater.load_state_dict(state)
        if state["pending"]:
            pending = {key: tensor.to(self.device) for key, tensor in state["pending"].items()}
            tallied = self.progress % self.parallel_games
            self.open_round = Round(
                ValueRows(pending["features"], pending["targets"]),
                pending["game_of_row"] - (self.progress - tallied),
                pad(pending["outcomes"], (tallied, 0)),  # The padding is never read.
            )

    def _next_noise(self, games: int) -> Noise:
        """The noise for the next `games` games, or fewer if the current block ends sooner."""
        block, used = self.parallel_games, 0
        if self.parallel_games == 1:
            block, used = NOISE_BLOCK, self.progress % NOISE_BLOCK
        generator = seeded_generator(self.seed, self.progress - used, device=self.device)
        return Noise(*(part[used : used + games] for part in self.sample_noise(block, generator)))

    def _can_step_in_numba(self) -> bool:
        return (
            self.parallel_games == 1
            and not self.temperature
            and self.updater.is_dense_and_compiled
            and self.value_agent.positions.simulator.graph is not None
        )

    def _step_in_numba(self, limit: int) -> Metrics:
        """Run up to `limit` rounds of one game each, with play and updates in a single kernel."""
        settings = TDSettings(
            best_next=self.target == "best_next",
            td_lambda=float(self.td_lambda),
            discount=float(self.discount),
            finished_by_rules=self.finished_by_rules,
            update_per_error=float(self.update_per_error or 0),
            update_floor=1.0 if self.update_per_error is None else float(self.update_floor),
            error_tolerance=float(self.error_tolerance),
        )
        graph = EncodedGraph(*self.value_agent.positions.arrays())
        noise = NoiseArrays(*(part.contiguous().numpy() for part in self._next_noise(limit)))
        outcomes = torch.zeros(len(noise.explores), dtype=torch.float32)
        compiled = self.updater.compiled()
        batch_size = None if self.batch_size == 1 else self.batch_size
        with compiled.trainable() as trainable:
            games, loss, rows = play_and_learn(
                trainable, graph, settings, noise, batch_size, outcomes.numpy()
            )
        self.progress += games
        metrics = _mean_loss(loss if compiled.is_finite() else torch.nan, rows)
        metrics["train/rows_per_game"] = rows / games
        return metrics | self.count_outcomes(outcomes[:games])


def _mean_loss(summed_loss: float, rows: int) -> Metrics:
    return {"train/loss": summed_loss / rows} if rows else {}
