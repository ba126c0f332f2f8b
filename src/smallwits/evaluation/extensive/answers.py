"""Asks an agent for its policy, and tests whether that is how it really plays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from time import monotonic
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import torch

from smallwits.core.agent import Agent, checked_policy
from smallwits.core.game import State
from smallwits.outside.agent import OutsideAgent
from smallwits.outside.examined import SAMPLE_GAMES, SAMPLE_SECONDS
from smallwits.outside.randomness import own_generators, random_state
from smallwits.runtime.progress import counting
from smallwits.solvers.extensive.graph import Floats
from smallwits.solvers.turns import questions

SAME = 1e-5
"""How far two probabilities may differ by rounding, which in a network depends on the batch."""
PolicyT = TypeVar("PolicyT")
Ask: TypeAlias = Callable[[State], Floats]
"""Gives the agent's probability for each legal move of a batch, one state after another."""


class Script(NamedTuple):
    """The agent's decisions in one game, and the answer that it should give to each."""

    states: State
    answers: list[Floats]


class Answers(ABC, Generic[PolicyT]):
    """The agent's answer in each information state. It sees only that state's example."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.generator = agent, torch.Generator().manual_seed(0)
        self.varies = False
        """Whether it drew random numbers, or answered otherwise in a game."""
        self.forfeits = False
        if isinstance(agent, OutsideAgent):
            with closing(agent.new_copy(self.generator)) as copy:
                self.policy = self._watched(copy)
            self.play(self.random_games(SAMPLE_GAMES), SAMPLE_SECONDS)
        else:
            self.policy = self._watched(agent)

    @abstractmethod
    def gather(self, ask: Ask) -> PolicyT: ...

    @abstractmethod
    def random_games(self, games: int) -> Iterator[Script]:
        """That many in each seat. The agent makes any move that its policy allows."""

    @abstractmethod
    def confirm(self, signs: list[int]) -> None:
        """The further tests of an agent from outside, in these seats, before a good verdict.

        With perfect recall, an information state fixes all that the agent was asked before it. So
        one game into each shows every answer that any game could, even if the agent keeps state.
        Where nothing is hidden, it takes all the games for that.
        """

    def play(self, games: Iterable[Script], seconds: float) -> None:
        """Takes a fresh copy through each game, and checks that it follows the policy."""
        end = monotonic() + seconds
        with counting("Playing it", unit="games") as add:
            for script in games:
                if self.varies or monotonic() > end:
                    return
                if script.answers:
                    self._compare(script)
                add(1)

    def _watched(self, agent: Agent) -> PolicyT:
        generators = self.generator, *own_generators(agent)
        before = random_state(*generators)
        policy = self.gather(partial(self._ask, agent))
        self.varies |= random_state(*generators) != before
        return policy

    def _ask(self, agent: Agent, state: State) -> Floats:
        legal, policy = agent.game.legal_moves(state), agent.policy(state)
        if agent is self.agent:  # A copy checks its own answers.
            policy = checked_policy(agent, policy, legal)
        totals = policy.sum(1, keepdim=True, dtype=torch.double)
        self.forfeits |= not totals.all()
        return (policy / totals).nan_to_num().numpy()[legal.numpy()]

    def _compare(self, script: Script) -> None:
        assert isinstance(self.agent, OutsideAgent)
        copy, asked = self.agent.new_copy(self.generator), questions(self.agent.game, script.states)
        before = random_state(self.generator)
        with closing(copy), copy.guard:
            for question, expected in zip(asked, script.answers, strict=True):
                said = copy.reply(question, None)
                found = np.array([said.get(move, 0.0) for move in question.moves])
                self.varies |= not np.allclose(found / (found.sum() or 1), expected, 0, SAME)
        self.varies |= random_state(self.generator) != before
