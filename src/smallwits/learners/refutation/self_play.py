"""TD whose games follow the lines that refute it. It never sees the solver."""

from typing import Annotated, Any

import torch
from pydantic import Field

from smallwits.core.agent import Agent, LowestBestMove
from smallwits.core.bounds import (
    BatchSize,
    Count,
    Discount,
    OpeningMoves,
    ParallelGames,
    Probability,
)
from smallwits.core.encoding import Encoding
from smallwits.core.game import SEATS, Game
from smallwits.core.metrics import Metrics, Report
from smallwits.learners.refutation.walk import worst_games
from smallwits.learners.td import TDLearner
from smallwits.learners.td.rollout import Dice
from smallwits.optim.descent import NetworkFactory, OptimizerFactory
from smallwits.runtime.seeds import seeded_generator

RESULTS = {1: "always wins", 0: "never loses", -1: "can lose"}


class Refutation(TDLearner):
    """Every `walk_every` games it walks both seats. It stops when neither can do better."""

    def __init__(
        self,
        *,
        game: Game,
        encoding: Encoding,
        model: NetworkFactory,
        optimizer: OptimizerFactory,
        td_lambda: Probability,
        exploration: Probability,
        opening_moves: OpeningMoves,
        discount: Discount,
        parallel_games: Annotated[ParallelGames, Field(ge=2)],
        batch_size: BatchSize,
        walk_every: Count,
        walk_width: Annotated[int, Field(ge=1, le=1_000_000)],
        refuted_share: Probability,
        seed: int = 0,
        device: str = "cpu",
        compiled: bool = True,
    ) -> None:
        super().__init__(
            game=game,
            encoding=encoding,
            model=model,
            optimizer=optimizer,
            td_lambda=td_lambda,
            exploration=exploration,
            opening_moves=opening_moves,
            discount=discount,
            parallel_games=parallel_games,
            batch_size=batch_size,
            seed=seed,
            device=device,
            compiled=compiled,
        )
        self.walk_every, self.walk_width, self.refuted_share = walk_every, walk_width, refuted_share
        self.lines = torch.empty(0, game.max_length, dtype=torch.long)
        self.verdict = "It has not walked its games yet."
        self.is_proved = False

    def step(self, limit: int) -> Metrics:
        metrics = super().step(min(limit, self.walk_every - self.progress % self.walk_every))
        if self.progress % self.walk_every == 0:
            self._walk()
        return metrics

    def agent(self) -> Agent:
        """With a tie rule, so that a walk has one move to follow in each position."""
        return LowestBestMove(self.player)

    def has_finished(self) -> bool:
        return self.is_proved

    def describe(self) -> str:
        return f"{super().describe()}\nIt replays its refutations; no solver teaches it."

    def report(self) -> Report:
        return super().report() + Report(
            {"refutation/proved": int(self.is_proved)}, f"No solver taught it. {self.verdict}"
        )

    def state_dict(self) -> dict[str, Any]:
        walk = {"lines": self.lines, "verdict": self.verdict, "is_proved": self.is_proved}
        return super().state_dict() | walk

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.lines, self.verdict, self.is_proved = (
            state["lines"],
            state["verdict"],
            state["is_proved"],
        )

    def _walk(self) -> None:
        generator = seeded_generator(self.seed, self.progress, 1, device="cpu")
        x, o = (
            worst_games(self.agent(), sign, self.walk_width, generator) for sign in SEATS.values()
        )
        # What one seat is sure of, the other cannot better. So this needs no value of the game.
        sure_x, sure_o = (seat.result if seat.is_exact else -1 for seat in (x, o))
        self.is_proved = sure_x == -sure_o
        short = [seat.lines for seat, other in ((x, sure_o), (o, sure_x)) if seat.result < -other]
        self.lines = torch.cat([self.lines[:0], *short])
        if self.is_proved:
            self.verdict = (
                f"Proved optimal after {self.progress:,} games: {_in_words(sure_x, sure_o)}."
            )
        else:
            walk = "its last walk" if x.is_exact and o.is_exact else "a sample of its games"
            self.verdict = f"Not proved: in {walk}, {_in_words(x.result, o.result)}."

    def _throw(self, games: int, generator: torch.Generator) -> Dice:
        dice, device = super()._throw(games, generator), generator.device
        if not len(self.lines):
            return dice
        count = int(self.refuted_share * games)
        drawn = torch.randint(len(self.lines), (count,), generator=generator, device=device)
        lines = self.lines.to(device)[drawn]
        # Each follows its line for some way, and then plays on as it now would.
        kept = torch.rand(count, 1, generator=generator, device=device) * (lines >= 0).sum(1, True)
        return dice.following(lines.where(torch.arange(lines.shape[1], device=device) < kept, -1))


def _in_words(as_x: int, as_o: int) -> str:
    return f"as X it {RESULTS[as_x]}, and as O it {RESULTS[as_o]}"
