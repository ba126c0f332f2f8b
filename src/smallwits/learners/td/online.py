"""Online TD: learn from a round's positions in the order of play, with no replay buffer.

It is the published value network's recipe, and suits n-tuples, whose updates are sparse.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import torch
from pydantic import Field
from torch.nn.functional import pad

from smallwits.core.bounds import Probability
from smallwits.core.metrics import Metrics
from smallwits.learners.rounds import Provisional, Round
from smallwits.learners.td.learner import ValueLearner, ValueRows
from smallwits.learners.td.one_by_one import EncodedGraph, NoiseArrays, TDSettings, play_and_learn
from smallwits.learners.td.rollout import Noise
from smallwits.optim.compiled.dense import DenseRoutine
from smallwits.runtime.seeds import seeded_generator

BLOCK = 500
"""With `parallel_games=1`, this many games share one draw of random numbers and one learning
rate, because seeding a generator takes longer than playing a game."""
FIRST_CHECK_ROWS, CHECK_EVERY = 50, 20_000
"""The compiled loop is compared with PyTorch over games that teach this many rows at the start,
and then over one game in every `CHECK_EVERY`."""
MOST_CHECK_GAMES = 10
UPDATES_PER_CHECK = 100_000
"""For rounds of one game, which are too short to check each: one update by autograd costs as much
as a thousand compiled ones."""


@dataclass(kw_only=True, eq=False)
class OnlineTD(ValueLearner):
    """conf/learner/online_td.yaml explains each key."""

    update_per_error: Annotated[float, Field(ge=0, le=100)] | None = None
    update_floor: Probability = 1
    error_tolerance: Probability = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.provisional = Provisional(self.updater)  # There are only weight updates to undo.
        self.updater.check_every = UPDATES_PER_CHECK if self.parallel_games == 1 else 1
        self._loop_is_checked = False
        self._no_rows = ValueRows(torch.empty(0, self.encoding.width), torch.empty(0, 1))

    def step(self, limit: int) -> Metrics:
        is_due, figures = self.progress % CHECK_EVERY == 0, Metrics()
        if (routine := self._routine_for_loop()) and (is_due or not self._loop_is_checked):
            figures = self._check_loop(routine)
        if not (routine := self._routine_for_loop()):
            return super().step(limit)
        self.descent.set_lr(*self.constant_lr_span())
        metrics = self._run_loop(routine, limit) | self.descent.metrics()
        # A resumed run checks at once, but must log the same as an unbroken one.
        return figures | metrics if is_due else metrics

    def play_round(self) -> Round[ValueRows]:
        noise = self._next_noise(self.parallel_games)
        games, positions = self.play(noise), self.value_agent.positions
        states, targets = games.states.flatten(0, 1), self.targets(games).flatten(0, 1)

        # Decide how many updates each position gets, and repeat its row that many times.
        updates = self.to_learn(games).flatten().long()
        if self.update_per_error is not None:
            values = self.value_agent.value(states) * positions.side(states)
            # A NaN error still earns updates, so that the loss is NaN and the trainer stops.
            errors = (targets[:, 0] - values).abs().nan_to_num(1)
            excess = (errors - self.error_tolerance).clamp(min=0)
            rounding = noise.rounding.flatten()
            updates *= (self.update_floor + self.update_per_error * excess + rounding).long()
        repeated = torch.repeat_interleave(updates)
        rows = ValueRows(positions.features(states[repeated]), targets[repeated])
        return Round(rows, repeated // positions.rules.max_length, games.outcomes)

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

    def constant_lr_span(self) -> tuple[int, int]:
        if self.parallel_games > 1:
            return super().constant_lr_span()
        start = self.progress - self.progress % BLOCK
        return start, start + BLOCK

    def describe(self) -> str:
        one_by_one = self.parallel_games == 1
        games = "one game at a time" if one_by_one else f"{self.parallel_games:,} games at once"
        line = f"Self-play, {games}; {self.updater.describe()}"
        if not self.updater.routine and (one_by_one or self.batch_size == 1):
            line += "\nSingle updates by autograd are very slow; learner=td learns in batches."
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
        return super().state_dict() | {"pending": pending}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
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
            block, used = BLOCK, self.progress % BLOCK
        generator = seeded_generator(self.seed, self.progress - used, device=self.device)
        return Noise(*(part[used : used + games] for part in self.sample_noise(block, generator)))

    def _routine_for_loop(self) -> DenseRoutine | None:
        """The compiled updates, if the play can be compiled into one loop with them."""
        routine = self.updater.routine
        if self.parallel_games > 1 or self.temperature or not isinstance(routine, DenseRoutine):
            return None
        has_graph = self.value_agent.positions.simulator.graph is not None
        return routine if has_graph and routine.fits(*self._no_rows) else None

    def _check_loop(self, routine: DenseRoutine) -> Metrics:
        """Tries the next games both ways, and drops the routine if they teach different things.

        Rounding can change a single game by breaking a tie, so it takes two games that differ.
        Returns the gradient's norm in the first game, which only autograd measures.
        """
        start, tally, differing, logged = self.progress, self.tally, 0, list[Metrics]()
        wanted_rows = 1 if self._loop_is_checked else FIRST_CHECK_ROWS

        def loss_of(game: int, step: Callable[[int], Metrics]) -> float:
            self.progress = game
            logged.append(step(1))
            return logged[-1].get("train/loss", 0)

        for game in range(start, start + MOST_CHECK_GAMES):
            by_pytorch = partial(loss_of, game, super().step)
            by_routine = partial(loss_of, game, partial(self._run_loop, routine))
            with self.updater.trial_by_autograd():
                differing += not all(routine.compare(torch.empty(0), by_pytorch, by_routine))
            wanted_rows -= int(logged[-1]["train/rows_per_game"])
            if differing == 2 or (wanted_rows <= 0 and not differing):
                break
        self.progress, self.tally, self._loop_is_checked = start, tally, True
        if differing == 2:
            self.updater.drop_routine()
        return {tag: value for tag, value in logged[0].items() if tag == "train/grad_norm"}

    def _run_loop(self, routine: DenseRoutine, limit: int) -> Metrics:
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
        batch_size = None if self.batch_size == 1 else self.batch_size
        with routine.trainable() as trainable:
            steps = int(trainable.steps[0])
            games, loss, rows = play_and_learn(
                trainable, graph, settings, noise, batch_size, outcomes.numpy()
            )
            self.descent.updates += int(trainable.steps[0]) - steps
        self.progress += games
        metrics = _mean_loss(loss if routine.is_finite() else torch.nan, rows)
        metrics["train/rows_per_game"] = rows / games
        return metrics | self.count_outcomes(outcomes[:games])


def _mean_loss(summed_loss: float, rows: int) -> Metrics:
    return {"train/loss": summed_loss / rows} if rows else {}
