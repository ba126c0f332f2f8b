"""An n-tuple network that starts from self-play, and is then corrected by the solver."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import torch
from pydantic import Field

from smallwits.bounds import Count, OpeningMoves, ParallelGames, Positive, Probability
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game, title
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.encodings import Symbols
from smallwits.learners.correction.walk import MendedWalk, Pairs
from smallwits.learners.td import TDLearner
from smallwits.models import NTupleNetwork
from smallwits.optim.descent import OptimizerFactory
from smallwits.optim.margins import widen_gaps
from smallwits.registry import spec_of
from smallwits.seeds import derive_seed
from smallwits.solvers import soundness
from smallwits.solvers.symmetry import Symmetry

PAIRS_AT_ONCE = 2000
KEEPING_COST, MENDING_COST = 1, 10
"""Where two lessons conflict, a sound move gives way before a mistake stays."""


class Correction(Learner[Agent]):
    """After `self_play_epochs`, an epoch mends the mistakes of one walk and walks again."""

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
        discount: Annotated[float, Field(gt=0, le=1)],
        parallel_games: ParallelGames,
        quick_moves: OpeningMoves,
        margin: Positive,
        reach: Positive,
        seed: int = 0,
        device: str = "cpu",
    ) -> None:
        if device != "cpu":
            raise UserError("learner=correction runs on the CPU; leave device out")
        self.self_play = TDLearner(
            game=game,
            encoding=encoding,
            model=model,
            optimizer=optimizer,
            target="best_next",
            td_lambda=td_lambda,
            exploration=exploration,
            opening_moves=opening_moves,
            discount=discount,
            finished_by_rules=True,
            update_per_error=None,
            update_floor=1,
            parallel_games=parallel_games,
            batch_size=1,
            seed=seed,
        )
        self.game, self.player, self.seed = game, self.self_play.player, seed
        self.self_play_epochs, self.games_per_epoch = self_play_epochs, games_per_epoch
        self.quick_moves, self.margin, self.reach = quick_moves, margin, reach
        self.counts: Metrics = {}
        """Of the last walk, which was of the weights as they stand."""

    @cached_property
    def walks(self) -> list[MendedWalk]:
        """One for each seat that does not lose by force."""
        game, opening = self.game, self.game.initial(1, "cpu")
        solver = spec_of(game).solver(game)
        if (score := solver.best_scores(opening, distances=False)).isnan():
            raise UserError(f"{title(game)} is too large to solve; choose learner=refutation")
        value = int(score.sign() * game.player(opening))
        symmetry = Symmetry.of(game, soundness.checked_sample(game))
        if len(symmetry) != len(self.player.encoding.images()):
            symmetry = Symmetry.none(game)  # The network would not see them all as one.
        signs = (sign for sign in SEATS.values() if sign * value >= 0)
        return [MendedWalk(self.player, solver, symmetry, sign, sign * value) for sign in signs]

    def step(self, limit: int) -> Metrics:
        walks, metrics = self.walks, Metrics()
        if self.progress < self.self_play_epochs:
            while games := (self.progress + 1) * self.games_per_epoch - self.self_play.progress:
                metrics = self.self_play.step(games)
        else:
            if not walks[0].positions:  # The first walk, or the last one again after a resume.
                self.walk(0 if self.counts else self.quick_moves)
            self._mend()
            self.counts = self.walk()
        self.progress += 1
        return metrics

    def has_finished(self) -> bool:
        return self.counts.get("correction/exceptions") == 0

    def walk(self, quick_moves: int = 0) -> Metrics:
        for walk in self.walks:
            walk.run(self.reach, quick_moves)
        return {
            "correction/positions": sum(walk.positions.total() for walk in self.walks),
            "correction/exceptions": sum(walk.exceptions.total() for walk in self.walks),
        }

    def agent(self) -> Agent:
        if self.counts:
            self.player.best_name = "its best move (solver-taught, 0 stored exceptions)"
        return self.player

    def describe(self) -> str:
        games = self.self_play_epochs * self.games_per_epoch
        return f"Self-play for {games:,} games; then the solver teaches it where it goes wrong."

    def report(self) -> Report:
        if not self.counts:
            return Report({}, "The solver has not taught it yet; give more epochs.")
        positions, exceptions = self.counts.values()
        return Report(
            self.counts,
            f"The solver taught it. To get the game's value against every reply, it needs"
            f" {exceptions:,} exceptions in the {positions:,} positions that it would choose in.",
        )

    def state_dict(self) -> dict[str, Any]:
        state = {"progress": self.progress, "counts": self.counts}
        if self.counts:  # Self-play is over, and its optimizer is as large as the network.
            return state | {"network": self.player.network.state_dict()}
        return state | {"self_play": self.self_play.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.progress, self.counts = state["progress"], state["counts"]
        if self.counts:
            self.player.network.load_state_dict(state["network"])
        else:
            self.self_play.load_state_dict(state["self_play"])

    def _mend(self) -> None:
        parts = [part for walk in self.walks for part in walk.pairs]
        pairs, encoding = Pairs(*map(torch.cat, zip(*parts, strict=True))), self.player.encoding
        batches = zip(*(side.split(PAIRS_AT_ONCE) for side in pairs[:2]), strict=True)
        widen_gaps(
            self.player.network,
            ((encoding(higher), encoding(lower)) for higher, lower in batches),
            (self.margin - pairs.gaps).numpy(),
            torch.where(pairs.mended, MENDING_COST, KEEPING_COST).float().numpy(),
            np.random.default_rng(derive_seed(self.seed, self.progress)),
        )
