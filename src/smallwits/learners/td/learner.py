"""Value learning by self-play. It knows the rules, and never the solver."""

from typing import Annotated, Any, Literal, NamedTuple

import torch
from pydantic import Field
from torch import Tensor

from smallwits.agents.afterstate import AfterstateAgent
from smallwits.agents.ntuple import NTupleAgent
from smallwits.agents.positions import TabulatedPositions
from smallwits.core.agent import Agent
from smallwits.core.bounds import (
    BatchSize,
    Discount,
    NonNegative,
    OpeningMoves,
    ParallelGames,
    Probability,
)
from smallwits.core.encoding import Encoding
from smallwits.core.game import Game
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.learners.provisional import Provisional
from smallwits.learners.tally import Tally
from smallwits.learners.td.one_by_one import Nodes, Recipe, play_and_learn
from smallwits.learners.td.rollout import Dice, Trajectories, play_games
from smallwits.models.ntuple import NTupleNetwork
from smallwits.optim.descent import NetworkFactory, OptimizerFactory, stepwise
from smallwits.optim.losses import Loss
from smallwits.optim.updater import Updater
from smallwits.runtime.seeds import seeded_generator

THROWN_TOGETHER = 500
"""Games played one at a time get their dice together, as seeding takes longer than a game."""


class Batch(NamedTuple):
    """What a round of games has to teach, game after game and move after move."""

    features: Tensor
    targets: Tensor
    game_of_row: Tensor
    """Which game each row is from, counted from the start of the run."""
    outcomes: Tensor

    def rest(self, rows: int, games: int) -> "Batch":
        features, targets, game_of_row, outcomes = self
        return Batch(features[rows:], targets[rows:], game_of_row[rows:], outcomes[games:])


class TDLearner(Learner[Agent]):
    """Plays `parallel_games` with the weights as they stand, then learns from them in order."""

    def __init__(
        self,
        *,
        game: Game,
        encoding: Encoding,
        model: NetworkFactory,
        optimizer: OptimizerFactory,
        target: Literal["best_next", "result"] = "best_next",
        exploration: Probability,
        discount: Discount,
        finished_by_rules: bool = True,
        update_per_error: Annotated[float, Field(ge=0, le=100)] | None = None,
        update_floor: Probability = 1,
        parallel_games: ParallelGames,
        batch_size: BatchSize,
        seed: int = 0,
        device: str = "cpu",
        compiled: bool = True,
        td_lambda: Probability = 0,
        error_tolerance: Probability = 0,
        opening_moves: OpeningMoves = 0,
        temperature: NonNegative = 0,
    ) -> None:
        network = model(encoding.width, 1).to(device)
        self.updater = Updater(
            network, stepwise(optimizer(network.parameters())), Loss.VALUE, batch_size, compiled
        )
        is_sparse = isinstance(network, NTupleNetwork) and finished_by_rules and device == "cpu"
        self.player = (NTupleAgent if is_sparse else AfterstateAgent)(
            game, encoding, network, finished_by_rules, torch.device(device)
        )
        self.target, self.td_lambda = target, td_lambda
        self.exploration, self.opening_moves = exploration, opening_moves
        self.temperature = temperature
        self.discount = discount
        self.update_floor = update_floor
        self.update_per_error = update_per_error
        self.error_tolerance = error_tolerance
        self.parallel_games = parallel_games
        self.seed = seed
        self.tally = Tally()
        self.pending: Batch | None = None
        self.provisional = Provisional(self.updater)

    def step(self, limit: int) -> Metrics:
        self.provisional.undo()
        positions, alone = self.player.positions, self.parallel_games == 1
        if (
            alone
            and not self.temperature
            and isinstance(positions, TabulatedPositions)
            and self.updater.is_dense_and_compiled
        ):
            outcomes, loss, rows = self._one_by_one(positions, limit)
        else:
            outcomes, loss, rows = self._from_round(limit)
        tally = Tally.of(outcomes)
        self.tally, self.progress = self.tally.plus(tally), self.progress + len(outcomes)
        rest_loss, rest = self._from_unfilled_batch()
        losses = {"train/loss": (loss + rest_loss) / (rows + rest)} if rows + rest else {}
        return losses | {"train/rows_per_game": rows / len(outcomes)} | tally.rates()

    def agent(self) -> Agent:
        return self.player

    def describe(self) -> str:
        alone = self.parallel_games == 1
        games = "one game at a time" if alone else f"{self.parallel_games:,} games at once"
        line = f"Self-play, {games}; {self.updater.describe()}"
        if self.updater.fallback_reason and (alone or self.updater.batch_size == 1):
            line += "\nSingle updates by autograd are very slow: try experiment=large_batch."
        return line

    def report(self) -> Report:
        return self.tally.report()

    def state_dict(self) -> dict[str, Any]:
        return {
            **self.updater.state_dict(),
            **self.provisional.state_dict(),
            "tally": self.tally._asdict(),
            "pending": self.pending and self.pending._asdict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.provisional.load_state_dict(state)
        self.updater.load_state_dict(state)
        self.tally = Tally(**state["tally"])
        self.progress = sum(self.tally)
        pending = {key: v.to(self.player.device) for key, v in (state["pending"] or {}).items()}
        self.pending = Batch(**pending) if pending else None

    def _one_by_one(self, positions: TabulatedPositions, limit: int) -> tuple[Tensor, float, int]:
        """As `_from_round`, for many rounds of one game."""
        compiled, size = self.updater.compiled(), self.updater.batch_size
        recipe = Recipe(
            best_next=self.target == "best_next",
            td_lambda=float(self.td_lambda),
            discount=float(self.discount),
            finished_by_rules=self.player.finished_by_rules,
            update_per_error=float(self.update_per_error or 0),
            update_floor=1.0 if self.update_per_error is None else float(self.update_floor),
            error_tolerance=float(self.error_tolerance),
        )
        dice = tuple(part.contiguous().numpy() for part in self._dice(limit))
        nodes, outcomes = Nodes.of(positions), torch.zeros(len(dice[0]), dtype=torch.float32)
        with compiled.lent() as trainable:
            games, loss, rows = play_and_learn(
                trainable, nodes, recipe, dice, None if size == 1 else size, outcomes.numpy()
            )
        return outcomes[:games], loss if compiled.is_finite() else torch.nan, rows

    def _from_round(self, limit: int) -> tuple[Tensor, float, int]:
        """Learns from some games. Gives their outcomes, the summed loss and its number of rows."""
        # A limit may fall inside a round. The rest then waits, so that limits change nothing.
        batch = self.pending or self._play_round()
        games = min(limit, len(batch.outcomes))
        if games == len(batch.outcomes):
            rows, self.pending = len(batch.features), None
        else:
            rows = int((batch.game_of_row < self.progress + games).sum())
            rows -= rows % self.updater.batch_size
            self.pending = batch.rest(rows, games)
        loss = self.updater(batch.features[:rows], batch.targets[:rows])
        return batch.outcomes[:games], loss, rows

    def _from_unfilled_batch(self) -> tuple[float, int]:
        """Learns provisionally from played rows that still wait. Gives their loss and number."""
        batch = self.pending
        if not batch or not (rows := int((batch.game_of_row < self.progress).sum())):
            return 0.0, 0
        with self.provisional.learning():
            return self.updater(batch.features[:rows], batch.targets[:rows]), rows

    def _dice(self, games: int) -> Dice:
        """For so many of the next games, or for as many as were thrown together."""
        together, done = self.parallel_games, 0
        if together == 1:
            together, done = THROWN_TOGETHER, self.progress % THROWN_TOGETHER
        generator = seeded_generator(self.seed, self.progress - done, device=self.player.device)
        return Dice(*(part[done : done + games] for part in self._throw(together, generator)))

    def _throw(self, games: int, generator: torch.Generator) -> Dice:
        dice = Dice.throw(self.player.positions.rules, games, self.exploration, generator)
        return dice.with_random_openings(self.opening_moves, generator)

    def _play_round(self) -> Batch:
        positions, rules = self.player.positions, self.player.positions.rules
        dice, value = self._dice(self.parallel_games), positions.memoise(self.player.value)
        games = play_games(rules, value, dice, self.temperature)
        outcomes = rules.outcome(games.states[:, -1])
        states, targets = games.states.flatten(0, 1), self._targets(games, outcomes).flatten()

        updates = games.played.flatten().long()
        if self.player.finished_by_rules:
            updates *= ~rules.finished(states)
        if self.update_per_error is not None:
            errors = (targets - value(states)).abs().nan_to_num(1)  # The trainer must see a NaN.
            excess = (errors - self.error_tolerance).clamp(min=0)
            rounding = dice.roundings.flatten()
            updates *= (self.update_floor + self.update_per_error * excess + rounding).long()
        rows = torch.repeat_interleave(updates)
        states = states[rows]
        return Batch(
            features=positions.features(states),
            targets=(targets[rows] * positions.side(states))[:, None],
            game_of_row=self.progress + rows // rules.max_length,
            outcomes=outcomes,
        )

    def _targets(self, games: Trajectories, outcomes: Tensor) -> Tensor:
        """[games, max_length]: what each position should be worth to X."""
        moves_left = games.played.sum(1, keepdim=True) - games.played.cumsum(1)
        if self.target == "result":
            return outcomes[:, None] * self.discount**moves_left
        player = self.player.positions.rules.player(games.states.flatten(0, 1)).view_as(moves_left)
        going = moves_left > 0
        targets = torch.where(going, self.discount * player * games.best_next, outcomes[:, None])
        # As in Watkins's Q(lambda), a worse move cuts the trace: what follows it is not best play.
        for move in reversed(range(targets.shape[1] - 1) if self.td_lambda else ()):
            share = self.td_lambda * (going[:, move] & games.best_followed[:, move])
            targets[:, move] = targets[:, move].lerp(self.discount * targets[:, move + 1], share)
        return targets
