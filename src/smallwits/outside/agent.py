"""What every agent from outside needs, since it may be slow, or answer at random."""

from time import perf_counter

import torch
from torch import Tensor

from smallwits.agents.answers import Answers
from smallwits.core.agent import Agent, Searcher
from smallwits.core.game import State
from smallwits.solvers.index import Index
from smallwits.solvers.soundness import random_games
from smallwits.waiting import counting

REMEMBERED = 2_000_000
BATCH_SECONDS = 0.25
FIRST_CHECKS, CHECK_EVERY, CHECK_EVERY_DRAW = 20, 50, 500
"""It is asked again about its first positions, and then about one in so many."""
OPENINGS, OPENING_CHECKS, OPENING_SECONDS = 10, 7, 2.0
"""Many agents are random only in their first move, which one check would often miss."""
TIMED_GAMES, TIMED_POSITIONS, TIMED_SECONDS = 200, (8, 2000), 0.5


class OutsideAgent(Agent):
    """It asks once about each position, and again about a few, to see whether the answers vary."""

    repeatable = False

    def __init__(self, agent: Agent, timed: bool = True) -> None:
        self.agent, self.game, self.timed = agent, agent.game, timed
        self.score_name, self.best_name = agent.score_name, agent.best_name
        self.drawn_name, self.effort = agent.drawn_name, agent.effort
        self._answers, opening = Answers(), self.game.initial(1, "cpu")
        after = self.game.successors(opening)[self.game.legal_moves(opening)]
        self._openings = torch.cat([opening, after[:: -(-len(after) // OPENINGS)]])
        self._asked, self._checked, self._spent, self._batch = 0, 0, 0.0, 1
        self._longest = 0.0, 0

    def policy(self, state: State) -> Tensor:
        return self.answer(state)[0]

    def best_moves(self, state: State) -> Tensor:
        return self.answer(state)[1]

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        if len(self._answers) > REMEMBERED:
            self._answers = Answers()
        if len(new := _distinct(state[~self._answers.has(state)])):
            self._answers[new] = answer = self._ask(new)
            if self.acts_at_random(*answer):
                self.drawn_name = self.drawn_name or "a move drawn by its probabilities"
            due = FIRST_CHECKS + self._asked // CHECK_EVERY - self._checked
            self._checked += self._check(new, due)
            self._check_openings(new)
        return self._answers[state]

    def scores(self, state: State) -> Tensor:
        return self.opinion(state)[0]

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        return self.agent.opinion(state)

    def draw_moves(self, state: State, generator: torch.Generator) -> Tensor:
        """One that varies is asked afresh, or a match would repeat one draw of its answers."""
        if self.agent._overrides("draw_moves"):
            return self.agent.draw_moves(state, generator)
        if not self.varies:
            policy = self.policy(state)
            self._check(state, len(state) // CHECK_EVERY_DRAW)
        if self.varies:
            policy = self._ask(state)[0]
        return torch.multinomial(policy, 1, generator=generator)[:, 0]

    def play_move(self, state: State, generator: torch.Generator) -> Tensor:
        return self.agent.play_move(state, generator)  # Afresh, in case it varies.

    def acts_at_random(self, policy: Tensor, best: Tensor) -> bool:
        return self.agent.acts_at_random(policy, best)

    def as_searcher(self) -> Searcher | None:
        return self.agent.as_searcher()

    def seconds_per_move(self) -> float:
        if not self.timed:
            return 0.0
        if not self._is_timed():
            states = _distinct(torch.cat([*random_games(self.game, TIMED_GAMES)]))
            states = states[~self.game.finished(states)]
            order = torch.randperm(len(states), generator=torch.Generator().manual_seed(0))
            states, count = torch.cat([states[:1], states[order]]), 1
            while count < 2 * len(states) and not self._is_timed():
                self.answer(states[:count])
                count *= 2
        # The longest batch is left out, since one stall would make a quick agent look slow.
        seconds, count = self._longest
        return (self._spent - seconds) / max(1, self._asked - 1 - count)

    def _is_timed(self) -> bool:
        fewest, most = TIMED_POSITIONS
        return self._asked >= (fewest if self._spent > TIMED_SECONDS else most)

    def _ask(self, state: State) -> tuple[Tensor, Tensor]:
        """In batches that are short enough to show progress."""
        answers = []
        with counting("Asking the agent", len(state)) as add:
            while len(state):
                part, state, started = state[: self._batch], state[self._batch :], perf_counter()
                answers.append(self.agent.answer(part))
                seconds = perf_counter() - started
                if self._asked:  # The first may load a model.
                    self._spent += seconds
                    self._longest = max(self._longest, (seconds, len(part)))
                self._asked += len(part)
                if len(part) == self._batch or seconds > BATCH_SECONDS:
                    self._batch = max(1, int(len(part) * min(4, BATCH_SECONDS / (seconds + 1e-9))))
                add(len(part))
        policy, best = map(torch.cat, zip(*answers, strict=True))
        return policy, best

    def _check_openings(self, state: State) -> None:
        state = state[(state[:, None] == self._openings).all(2).any(1)]
        until = self._spent + OPENING_SECONDS * len(state) / len(self._openings)
        for _ in range(OPENING_CHECKS):
            if self._spent < until:
                self._check(state, len(state))

    def _check(self, state: State, count: int) -> int:
        """Asks again about up to `count` of these, and gives how many it was."""
        if self.varies or count < 1:
            return 0
        state = state[self.game.legal_moves(state).sum(1) > 1]
        if len(state := state[:: max(1, len(state) // count)][:count]):
            first, again = self._answers[state][0], self._ask(state)[0]
            # A network's rounding may depend on the size of its batch.
            self.varies = bool(((first - again).abs() > 1e-3).any())
        return len(state)


def _distinct(state: State) -> State:
    index = Index(state[:0])
    index.add(state)
    return index.states
