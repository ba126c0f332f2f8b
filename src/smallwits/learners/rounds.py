"""The training loop of TD, AlphaZero and the model-free learners: play a round, learn from it.

A *round* is `parallel_games` games, all played with the same weights.

The budget or an audit may fall inside a round. The agent should then reflect the games counted so
far, but the later weights must not depend on where the cut fell. So the learner learns from those
games *provisionally*: it saves its state first, and restores that state when training goes on.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import torch
from torch import Tensor

from smallwits.core.bounds import ParallelGames
from smallwits.core.game import Game
from smallwits.core.metrics import Metrics
from smallwits.learners.tally import PlayingLearner

RowsT = TypeVar("RowsT", bound=tuple[Tensor, ...])
"""A learner's training data: a named tuple of tensors, each with one row per example."""


@dataclass(frozen=True)
class Round(Generic[RowsT]):
    """The games of one round, and the training data that they gave."""

    rows: RowsT
    game_of_row: Tensor
    """[rows]: the game that each row came from, counted from the start of the round."""
    outcomes: Tensor
    """[games]: each game's result for X."""

    def rows_of_first(self, games: int) -> RowsT:
        """The rows that came from the first `games` games."""
        if games == len(self.outcomes):
            return self.rows
        included = self.game_of_row < games
        return type(self.rows)(*(column[included] for column in self.rows))


@dataclass(kw_only=True, eq=False)
class RoundLearner(PlayingLearner, Generic[RowsT]):
    """Alternates between `play_round` and `learn_round`, which a subclass provides.

    The dataclass fields of a subclass are its config keys.
    """

    game: Game
    parallel_games: ParallelGames
    seed: int = 0
    device: str = "cpu"

    def __post_init__(self) -> None:
        self.provisional = Provisional(self)
        self.open_round: Round[RowsT] | None = None
        """The round that the last step stopped inside. None between rounds."""

    def step(self, limit: int) -> Metrics:
        played = self.open_round  # Read before `undo`, which loads a state and so clears it.
        self.provisional.undo()
        if played is None:
            played = self.play_round()

        start = self.progress % self.parallel_games
        stop = min(start + limit, self.parallel_games)
        win_rates = self.count_outcomes(played.outcomes[start:stop])
        if stop == self.parallel_games:
            self.open_round = None
            metrics = self.learn_round(played, stop)
        else:
            self.open_round = played
            metrics = self.learn_cut_round(played, stop)
        self.progress += stop - start
        return metrics | win_rates

    @abstractmethod
    def play_round(self) -> Round[RowsT]:
        """Play all the games of the current round.

        The games must depend only on the seed, `round_number` and the learner's state, because a
        run that is resumed inside a round plays that round again.
        """

    @abstractmethod
    def learn_round(self, played: Round[RowsT], games: int) -> Metrics:
        """Update the weights from the first `games` games of a round. Returns training metrics."""

    def learn_cut_round(self, played: Round[RowsT], games: int) -> Metrics:
        """Learn from the start of an unfinished round, in a way that the next step undoes."""
        with self.provisional.learning():
            return self.learn_round(played, games)

    @property
    def round_number(self) -> int:
        """The number of the current round, from 0. It advances after the round is learned."""
        return self.progress // self.parallel_games

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | self.provisional.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """A subclass calls this first, because it may load an earlier state along the way."""
        self.provisional.load_state_dict(state)
        super().load_state_dict(state)
        self.open_round = None


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...

    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class Provisional:
    """Saves the state of `owner` before provisional learning, so that it can be restored."""

    def __init__(self, owner: Stateful) -> None:
        self.owner = owner
        self.saved: dict[str, Any] | None = None

    @contextmanager
    def learning(self) -> Iterator[None]:
        """Whatever the owner learns inside this block lasts only until the next `undo`."""
        self.saved = deepcopy(self.owner.state_dict())
        # Dropout draws from PyTorch's global generator, so that is put back as it was too.
        with torch.random.fork_rng(devices=[]):
            yield

    def undo(self) -> None:
        if self.saved is not None:
            self.owner.load_state_dict(self.saved)
            self.saved = None

    def state_dict(self) -> dict[str, Any]:
        return {} if self.saved is None else {"before_provisional": self.saved}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """This overwrites the owner's state, so call it before loading the rest of `state`."""
        saved = state.get("before_provisional")
        if saved is not None:
            # A trial load reports a damaged checkpoint now, and not in the middle of training.
            self.owner.load_state_dict(saved)
        self.saved = saved
