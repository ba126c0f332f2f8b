"""What the model-free learners share: the choice of opponent, and playing a batch of games."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor

from smallwits.core.agent import normalize
from smallwits.core.bounds import Count, Discount, OpeningMoves, Probability
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State, require_traits
from smallwits.core.metrics import Metrics
from smallwits.core.registry import spec_of
from smallwits.core.traits import ANY_GAME, BOARD
from smallwits.learners.model_free.decisions import Decisions
from smallwits.learners.model_free.rollout import Environment
from smallwits.learners.rounds import Round, RoundLearner
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers.simulator import Simulator


@dataclass(kw_only=True, eq=False)
class ModelFreeLearner(RoundLearner[Decisions]):
    """A subclass provides `behaviour`, the policy used in training, and `learn`, the update."""

    opponent: Literal["self", "random", "minimax", "perfect"]
    seat: Literal["both", "x", "o"]
    opening_moves: OpeningMoves
    discount: Discount
    compiled: bool = True
    allowed_traits = ANY_GAME

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.opponent == "self" and self.seat != "both":
            raise UserError(
                f"learner.seat={self.seat} needs an opponent, such as learner.opponent=random"
            )
        seats = [*SEATS.values()] if self.seat == "both" else [SEATS[self.seat.upper()]]
        agents: Mapping[str, Any] = spec_of(self.game).agents
        if self.opponent not in ("self", *agents):
            require_traits(self.game, BOARD, f"learner.opponent={self.opponent}", "choose another")
        opponent = None if self.opponent == "self" else agents[self.opponent](self.game)
        self.simulator = Simulator.fastest(self.game, self.device)
        self.environment = Environment(self.simulator, self.device, opponent, seats, self.compiled)

    @abstractmethod
    def behaviour(self, state: State) -> Tensor:
        """[batch, moves]: the probability of each move during training."""

    @abstractmethod
    def learn(self, decisions: Decisions, generator: torch.Generator) -> float:
        """Update the weights from the decisions of some games, and return the mean loss."""

    @torch.no_grad()
    def play_round(self) -> Round[Decisions]:
        generator = seeded_generator(self.seed, self.round_number, device=self.device)
        first_game = self.round_number * self.parallel_games
        # After random moves, it would learn the wrong odds for what it cannot see.
        opening_moves = 0 if self.game.traits.hidden else self.opening_moves
        played = self.environment.play(
            self.behaviour, self.parallel_games, opening_moves, first_game, generator
        )
        # `learn_round` continues from this random state. It runs again on the same games if
        # training paused partway through them, and must then get the same random numbers.
        self._generator_after_play = generator.get_state()
        return played

    def learn_round(self, played: Round[Decisions], games: int) -> Metrics:
        decisions = played.rows_of_first(games)
        if not len(decisions.moves):
            return {}
        generator = torch.Generator(self.device).set_state(self._generator_after_play)
        return {
            "train/loss": self.learn(decisions, generator),
            "train/rows_per_game": len(decisions.moves) / games,
        }

    def describe(self) -> str:
        against = "itself" if self.opponent == "self" else f"a {self.opponent} player"
        return f"It plays {against}, and learns in rounds of {self.parallel_games:,} games"


@dataclass(kw_only=True, eq=False)
class EpsilonGreedy(ModelFreeLearner):
    """Plays a random move with probability epsilon, and otherwise the move of the highest value.

    Epsilon goes linearly from `exploration` to `final_exploration` over `decay_games` games.
    """

    exploration: Probability
    final_exploration: Probability
    decay_games: Count

    @abstractmethod
    def move_values(self, state: State) -> Tensor:
        """[batch, moves]: Q values for the mover. Illegal moves have less than any legal one."""

    def behaviour(self, state: State) -> Tensor:
        decayed = min(1, self.round_number * self.parallel_games / self.decay_games)
        epsilon = self.exploration + decayed * (self.final_exploration - self.exploration)
        values, legal = self.move_values(state), self.simulator.rules.legal_moves(state)
        # Unlike `>=`, `~(<)` leaves moves to play if the values are NaN. The games then finish, and
        # the trainer reports the NaN loss.
        greedy = legal & ~(values < values.amax(1, keepdim=True))
        return normalize(greedy.float()).lerp(normalize(legal.float()), epsilon)
