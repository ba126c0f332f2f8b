"""The `Referee` examines an entrant of a league, or plays a pairing. Each kind of game has one."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from math import inf, nan
from time import monotonic
from typing import Generic, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.core.agent import AgentT
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.league.entrants import Entrant
from smallwits.outside.fault_log import FaultLog
from smallwits.outside.host import Host

PAIRING_SECONDS = 20.0
"""Unless the number of games was asked for, a pairing starts no new game after this long."""
TRIAL_ROUNDS = 2
Policy: TypeAlias = NDArray[np.floating]
"""An agent's answers in every position, laid out as its referee likes."""
Faults: TypeAlias = dict[str, str]
"""A message for each position in which an agent had a fault."""


@dataclass
class Examination:
    verdict: str = ""
    mistakes: float = nan
    nash_conv: float = nan
    html: str = ""
    """The audit's part of the agent's page."""
    faults: Faults = field(default_factory=dict)
    withdrawal: str = ""
    """Why the agent cannot play, if it cannot."""


@dataclass
class Pairing:
    score: float
    """The first agent's mean score, where a win is 1 and a draw a half."""
    variance: float = 0.0
    """Of that mean. It is 0 if the score was worked out, with no game played."""
    games: int = 0
    faults: Sequence[Faults] = ({}, {})


@dataclass(frozen=True)
class Side:
    entrant: Entrant
    policy_file: str | None
    """Where the examination's table of its answers is, if they depend on the position alone."""


class Referee(ABC, Generic[AgentT]):
    def __init__(self, game: BaseGame, trust: Collection[str], move_seconds: float) -> None:
        self.game, self.trust, self.move_seconds = game, trust, move_seconds

    @abstractmethod
    def describe(self) -> str:
        """For the league's page: what a score and a count of mistakes mean in this game."""

    @abstractmethod
    def new_server(self, entrant: Entrant) -> object:
        """Loads an entrant in its own process, and gives the object that answers for it there."""

    @abstractmethod
    def hosted(self, log: FaultLog) -> AgentT:
        """An agent that asks that server."""

    @abstractmethod
    def play(self, one: AgentT, other: AgentT, seed: int, rounds: range) -> NDArray[np.float64]:
        """[rounds]: the mean score of `one` in each. A round is two games, with seats swapped."""

    def examine(self, agent: AgentT, log: FaultLog | None) -> tuple[Examination, Policy | None]:
        """Also gives the agent's policy in every position, if it always plays by that.

        By default the agent only plays a few games against itself, to show that it can.
        """
        self.play(agent, agent, 0, range(TRIAL_ROUNDS))
        return Examination(faults=log.messages if log else {}), None

    def worked_out(self, policy_files: Sequence[str]) -> NDArray[np.float64]:
        """[agents, agents]: the exact scores between agents whose policies `examine` gave."""
        raise NotImplementedError

    def load(self, side: Side) -> AgentT | None:
        """The agent, if it can play in this process. None if it needs one of its own."""
        entrant = side.entrant
        if entrant.is_outside or (self.trust and entrant.files()):  # Such a run may hold user code.
            return None
        return entrant.load(self.game, self.trust)  # type: ignore[return-value]

    def examination(self, entrant: Entrant, seed: int) -> tuple[Examination, Policy | None]:
        try:
            with self._agent(Side(entrant, None), seed, is_examined=True) as (agent, log):
                return self.examine(agent, log)
        except UserError as error:
            return Examination(withdrawal=str(error)), None

    def pairing(self, sides: tuple[Side, Side], games: int, is_timed: bool, seed: int) -> Pairing:
        """Plays a match. With `is_timed`, slow agents play fewer games."""
        with ExitStack() as stack:
            players = []
            for number, side in enumerate(sides):
                try:
                    players.append(stack.enter_context(self._agent(side, seed + 1000 * number)))
                except UserError as error:  # It loaded once before, and now loses by forfeit.
                    faults = [{"loading": str(error)} if at == number else {} for at in (0, 1)]
                    return Pairing(0.0 if number == 0 else 1.0, 0.0, games, faults)
            (one, _), (other, _) = players
            scores = self._scores(one, other, -(-games // 2), is_timed, seed)
        # One made-up deviation of a half keeps a short or one-sided match from looking exact.
        variance = (len(scores) * scores.var() + 0.25) / len(scores) ** 2
        faults = [log.messages if log else {} for _, log in players]
        return Pairing(float(scores.mean()), float(variance), 2 * len(scores), faults)

    def _scores(
        self, one: AgentT, other: AgentT, rounds: int, is_timed: bool, seed: int
    ) -> NDArray[np.float64]:
        """Plays in growing batches, so that quick agents are batched and slow ones stop in time."""
        scores, started = np.empty(0), monotonic()
        seconds = PAIRING_SECONDS if is_timed else inf
        while (done := len(scores)) < rounds and (spent := monotonic() - started) < seconds:
            affordable = done * (seconds - spent) / spent if done else 1
            more = max(1, int(min(rounds - done, 4 * done, affordable)))
            scores = np.append(scores, self.play(one, other, seed, range(done, done + more)))
        return scores

    @contextmanager
    def _agent(
        self, side: Side, seed: int, is_examined: bool = False
    ) -> Iterator[tuple[AgentT, FaultLog | None]]:
        if (agent := self.load(side)) is not None:
            yield agent, None
            return
        with Host(partial(self.new_server, side.entrant), self.move_seconds, seed) as host:
            if fault := host.start():
                raise UserError(fault.message)
            yield self.hosted(log := FaultLog(host, gives_up=is_examined)), log
