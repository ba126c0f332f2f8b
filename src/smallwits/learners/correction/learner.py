"""An n-tuple network that starts from self-play, and is then corrected by the solver."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from smallwits.agents.corrected import CorrectedAgent
from smallwits.core.agent import Agent
from smallwits.core.bounds import (
    Count,
    Discount,
    OpeningMoves,
    ParallelGames,
    Positive,
    Probability,
)
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game, seat_name, title
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.core.registry import spec_of
from smallwits.encodings import Symbols
from smallwits.learners.correction.lessons import teach
from smallwits.learners.correction.walk import CorrectedWalk, sizes
from smallwits.learners.td import OnlineTD
from smallwits.models import NTupleNetwork
from smallwits.optim.descent import OptimizerFactory
from smallwits.optim.schedules import Schedule
from smallwits.runtime.seeds import derive_seed
from smallwits.solvers import soundness
from smallwits.solvers.symmetry import Symmetry

FEW_EXCEPTIONS, FINAL_COST_SCALE = 100, 100
"""With fewer mistakes left than FEW_EXCEPTIONS, training errors cost FINAL_COST_SCALE times more.

The last mistakes are the hardest to remove, and forcing so few harms few other positions.
"""


class Correction(Learner[Agent]):
    """Trains by TD self-play for `self_play_epochs`, and then learns from the solver.

    Each later epoch visits all the agent's games, and fits a second network (the patch) to moves
    that the solver accepts. Where the agent is still wrong, the right move is stored as an
    "exception", so after each such epoch it gets the game's value against every reply.
    """

    unit = "epochs"
    headline = ("correction/exceptions",)

    def __init__(
        self,
        *,
        game: Game,
        encoding: Symbols,
        model: Callable[..., NTupleNetwork],
        optimizer: OptimizerFactory,
        self_play_epochs: Annotated[int, Field(ge=0)],
        games_per_epoch: Count,
        td_lambda: Probability,
        exploration: Probability,
        opening_moves: OpeningMoves,
        discount: Discount,
        parallel_games: ParallelGames,
        patch_tuples: Annotated[int, Field(ge=1, le=1000)],
        patch_length: Annotated[int, Field(ge=1, le=16)],
        quick_moves: OpeningMoves,
        margin: Positive,
        reach: Positive,
        scheduler: Schedule | None = None,
        max_grad_norm: Positive | None = None,
        seed: int = 0,
        device: str = "cpu",
        compiled: bool = True,
    ) -> None:
        if device != "cpu":
            raise UserError("learner=correction runs on the CPU; leave device out")
        if scheduler:  # It spans the self-play, since the later epochs use no gradients.
            scheduler = replace(scheduler, run_budget=max(1, self_play_epochs * games_per_epoch))
        self.self_play = OnlineTD(
            game=game,
            encoding=encoding,
            model=model,
            optimizer=optimizer,
            scheduler=scheduler,
            max_grad_norm=max_grad_norm,
            td_lambda=td_lambda,
            exploration=exploration,
            opening_moves=opening_moves,
            discount=discount,
            parallel_games=parallel_games,
            batch_size=1,
            seed=seed,
            compiled=compiled,
        )
        stones = Symbols(game)
        # Use at most half the cells: a tuple over the whole board would only memorize positions.
        length = min(patch_length, stones.width // 2)
        try:
            patch = NTupleNetwork(
                stones.width, 1, stones, patch_tuples, length, scattered=True, compiled=compiled
            )
        except UserError as error:
            raise UserError(str(error).replace("model.", "learner.patch_")) from None
        symmetry = Symmetry.of(game, soundness.checked_sample(game))
        if len(symmetry) != len(stones.cell_permutations()):
            symmetry = Symmetry.none(game)  # The networks lack some of the game's symmetries.
        self.game, self.player = game, CorrectedAgent(self.self_play.value_agent, patch, symmetry)
        self.self_play_epochs, self.games_per_epoch = self_play_epochs, games_per_epoch
        self.quick_moves, self.margin, self.reach, self.seed = quick_moves, margin, reach, seed
        self.positions = 0
        """How many positions the agent chose a move in, when its games were last visited."""

    @property
    def is_taught(self) -> bool:
        return self.progress > self.self_play_epochs

    @cached_property
    def walks(self) -> list[CorrectedWalk]:
        """A `CorrectedWalk` for X and for O, except for a side that loses under perfect play."""
        game, opening = self.game, self.game.initial(1, "cpu")
        solver = spec_of(game).solver(game)
        if (score := solver.best_scores(opening, distances=False)).isnan():
            raise UserError(f"{title(game)} is too large to solve; choose learner=refutation")
        value, symmetry = int(score.sign() * game.player(opening)), self.player.symmetry
        signs = (sign for sign in SEATS.values() if sign * value >= 0)
        return [CorrectedWalk(self.player, solver, symmetry, sign, sign * value) for sign in signs]

    def step(self, limit: int) -> Metrics:
        metrics = Metrics()
        if self.progress < self.self_play_epochs:
            metrics = self._play()
        else:
            # The examples are not saved, so collect them on the first pass and after a resume.
            if not self.walks[0].lessons:
                self.walk(0 if self.is_taught else self.quick_moves)
            self._teach()
            self.walk()
        self.progress += 1
        return metrics

    def walk(self, quick_moves: int = 0) -> None:
        """Visits all the agent's games, and stores the right move wherever it makes a mistake."""
        for walk in self.walks:
            walk.run(quick_moves)
        self.positions = sum(sum(sizes(walk.lessons)) for walk in self.walks)
        if found := [batch for walk in self.walks for level in walk.exceptions for batch in level]:
            self.player.overrule(*map(torch.cat, zip(*found, strict=True)))

    def has_finished(self) -> bool:
        return self.is_taught and not len(self.player.exceptions)

    def agent(self) -> Agent:
        return self.player if self.is_taught else self.self_play.value_agent

    def describe(self) -> str:
        games = self.self_play_epochs * self.games_per_epoch
        seats = " and ".join(seat_name(walk.sign) for walk in self.walks)
        then = f"After {games:,} games, the solver teaches it as {seats}."
        return f"{self.self_play.describe()}\n{then}"

    def report(self) -> Report:
        if not self.is_taught:
            updates: Metrics = {"train/updates": self.self_play.descent.updates}
            return Report(updates, "The solver has not taught it yet; give more epochs.")
        exceptions = len(self.player.exceptions)
        return Report(
            {"correction/positions": self.positions, "correction/exceptions": exceptions},
            f"The solver taught it. It gets the game's value against every reply, with"
            f" {exceptions:,} stored exceptions in the {self.positions:,} positions of its games.",
        )

    def network_state(self) -> dict[str, Tensor]:
        """The network that self-play trains, without the patch."""
        return self.self_play.network.state_dict()

    def warm_start(self, network_state: dict[str, Tensor]) -> None:
        self.self_play.warm_start(network_state)

    def state_dict(self) -> dict[str, Any]:
        if not self.is_taught:
            return {"progress": self.progress, "self_play": self.self_play.state_dict()}
        return {  # Self-play is over, so its large optimizer state is left out.
            "progress": self.progress,
            "network": self.player.network.state_dict(),
            "patch": self.player.patch.state_dict(),
            "exceptions": (self.player.exceptions.states, self.player.moves),
            "positions": self.positions,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.progress = state["progress"]
        if not self.is_taught:
            self.self_play.load_state_dict(state["self_play"])
            return
        self.player.network.load_state_dict(state["network"])
        self.player.patch.load_state_dict(state["patch"])
        self.player.overrule(*state["exceptions"])
        self.positions = state["positions"]

    def _play(self) -> Metrics:
        """One epoch of self-play. Gives each metric's mean over its batches of games."""
        rounds = []
        while games := (self.progress + 1) * self.games_per_epoch - self.self_play.progress:
            rounds.append(self.self_play.step(games))
        return {tag: fmean(each[tag] for each in rounds if tag in each) for tag in rounds[-1]}

    def _teach(self) -> None:
        cost_scale = FINAL_COST_SCALE if len(self.player.exceptions) < FEW_EXCEPTIONS else 1
        if batches := [batch for walk in self.walks for batch in walk.weighted_lessons()]:
            generator = np.random.default_rng(derive_seed(self.seed, self.progress))
            teach(self.player, batches, self.margin, self.reach, cost_scale, generator)
