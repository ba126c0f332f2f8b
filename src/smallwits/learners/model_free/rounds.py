"""What these learners share: play a round with the weights as they stand, then learn from it."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor

from smallwits.core.agent import Agent, normalize
from smallwits.core.bounds import Count, Discount, OpeningMoves, ParallelGames, Probability
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game, State
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics, Report
from smallwits.core.registry import spec_of
from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.rollout import Arena
from smallwits.learners.provisional import Provisional
from smallwits.learners.tally import Tally
from smallwits.runtime.seeds import seeded_generator


@dataclass(kw_only=True, eq=False)
class RoundLearner(Learner[Agent]):
    game: Game
    opponent: Literal["self", "random", "minimax", "perfect"]
    seat: Literal["both", "x", "o"]
    opening_moves: OpeningMoves
    discount: Discount
    parallel_games: ParallelGames
    seed: int = 0
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.opponent == "self" and self.seat != "both":
            raise UserError(
                f"learner.seat={self.seat} needs an opponent, such as learner.opponent=random"
            )
        seats = [*SEATS.values()] if self.seat == "both" else [SEATS[self.seat.upper()]]
        agents: Mapping[str, Any] = spec_of(self.game).agents
        opponent = None if self.opponent == "self" else agents[self.opponent](self.game)
        self.arena, self.tally = Arena(self.game, self.device, opponent, seats), Tally()
        self.provisional = Provisional(self)

    @abstractmethod
    def behaviour(self, state: State) -> Tensor:
        """[batch, moves]: the probability of each move in training."""

    @abstractmethod
    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        """From one round, or from its first games. It gives the mean loss."""

    @property
    def rounds(self) -> int:
        """Those that are complete."""
        return self.progress // self.parallel_games

    def step(self, limit: int) -> Metrics:
        # A round that a limit cut short is played again the same way, from the same weights.
        self.provisional.undo()
        done = self.progress % self.parallel_games
        games = min(done + limit, self.parallel_games)
        generator = seeded_generator(self.seed, self.rounds, device=self.device)
        with torch.no_grad():
            played = self.arena.play(
                self.behaviour,
                self.parallel_games,
                self.opening_moves,
                self.progress - done,
                generator,
            )
        tally = Tally.of(played.outcomes[done:games])
        self.tally = self.tally.plus(tally)
        metrics, decisions = tally.rates(), played.first(games)
        if len(decisions.moves):
            with nullcontext() if games == self.parallel_games else self.provisional.learning():
                metrics["train/loss"] = self.learn(decisions, generator)
            metrics["train/rows_per_game"] = len(decisions.moves) / games
        self.progress += sum(tally)
        return metrics

    def describe(self) -> str:
        against = "itself" if self.opponent == "self" else f"a {self.opponent} player"
        return (
            f"It plays {against}, and learns after each {self.parallel_games:,} games and the last"
        )

    def report(self) -> Report:
        return self.tally.report()

    def state_dict(self) -> dict[str, Any]:
        return {"tally": self.tally._asdict()} | self.provisional.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.provisional.load_state_dict(state)
        self.tally = Tally(**state["tally"])
        self.progress = sum(self.tally)


@dataclass(kw_only=True, eq=False)
class EpsilonGreedy(RoundLearner):
    """It makes the move of the highest value, but for a share of random ones."""

    exploration: Probability
    final_exploration: Probability
    decay_games: Count

    @abstractmethod
    def move_values(self, state: State) -> Tensor:
        """[batch, moves], for the mover. An illegal move has less than any other."""

    def behaviour(self, state: State) -> Tensor:
        decayed = min(1, self.rounds * self.parallel_games / self.decay_games)
        epsilon = self.exploration + decayed * (self.final_exploration - self.exploration)
        values, legal = self.move_values(state), self.arena.rules.legal_moves(state)
        # A NaN leaves every legal move in, and the trainer then sees the loss.
        greedy = legal & ~(values < values.amax(1, keepdim=True))
        return normalize(greedy.float()).lerp(normalize(legal.float()), epsilon)
