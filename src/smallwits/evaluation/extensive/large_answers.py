"""An agent's answers in a game with a `LargeForm`. It is asked only where that can matter."""

import random
from collections.abc import Iterator
from math import inf

import numpy as np

from smallwits.agents.information import SequenceTable
from smallwits.core.agent import Agent
from smallwits.evaluation.extensive.answers import Answers, Ask, Script
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.extensive.graph import Floats, Numbers
from smallwits.solvers.extensive.large import LargeForm


class LargeAnswers(Answers[dict[int, Floats]]):
    """The policy is by seat and sequence. It may be 0 where the agent's own moves never lead."""

    def __init__(self, agent: Agent, form: LargeForm) -> None:
        self.form = form
        self.asked: dict[int, list[Numbers]] = {sign: [] for sign in form.treeplexes}
        """By seat: the information states of its first choice, then of its second, and so on."""
        super().__init__(agent)

    def gather(self, ask: Ask) -> dict[int, Floats]:
        agent = self.agent
        if type(agent) is SequenceTable and agent.form is self.form and agent.is_sound():
            return agent.policies
        return {sign: self._gather(ask, sign) for sign in self.form.treeplexes}

    def random_games(self, games: int) -> Iterator[Script]:
        draws = random.Random(games)
        for sign, choices in [*self.asked.items()] * games:
            if choices:
                numbers = draws.choice(choices[-2:])
                yield self._game_to(sign, numbers[draws.randrange(len(numbers))])

    def confirm(self, signs: list[int]) -> None:
        for sign in signs:
            numbers = np.concatenate([np.zeros(0, int), *self.asked[sign]])
            last = np.setdiff1d(numbers, self._before(sign, numbers))
            self.play((self._game_to(sign, number) for number in last), inf)

    def _gather(self, ask: Ask, sign: int) -> Floats:
        first, parents = self.form.treeplexes[sign]
        is_known, policy = np.diff(first) == 1, np.zeros(first[-1])
        policy[0] = policy[first[:-1][is_known]] = 1
        size = limits.chunk_size(self.form.game)
        while len(reached := np.flatnonzero(~is_known & (policy > 0)[parents]).astype(np.int32)):
            self.asked[sign].append(reached)
            is_known[reached] = True
            with counting("Asking the agent", len(reached), "information states") as add:
                for numbers in np.array_split(reached, range(size, len(reached), size)):
                    counts = first[numbers + 1] - first[numbers]
                    offsets = (first[numbers] - (counts.cumsum() - counts)).repeat(counts)
                    sequences = offsets + np.arange(len(offsets))
                    policy[sequences] = ask(self.form.examples(sign, numbers))
                    add(len(numbers))
        return policy

    def _game_to(self, sign: int, number: int) -> Script:
        first, line = self.form.treeplexes[sign].first, np.array([number])
        while (before := self._before(sign, line[:1]))[0] >= 0:
            line = np.append(before, line)
        answers = [self.policy[sign][first[it] : first[it + 1]] for it in line]
        return Script(self.form.examples(sign, line), answers)

    def _before(self, sign: int, numbers: Numbers) -> Numbers:
        """The information state of the player's previous decision, or -1."""
        first, parents = self.form.treeplexes[sign]
        return first.searchsorted(parents[numbers], side="right") - 1
