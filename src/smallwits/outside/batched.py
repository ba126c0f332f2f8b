"""Runs a user's `Agent` subclass, and traces a fault in a batch to the position that caused it."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from smallwits.core.agent import Agent, BestMoves, Searcher, checked_policy
from smallwits.core.game import State
from smallwits.outside.agent import Chances, Copy, chances_in
from smallwits.outside.faults import FAULTS, AnswerError, Overtime, blame
from smallwits.outside.guard import Guard
from smallwits.runtime.progress import counting
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Question

Result = TypeVar("Result")
BATCH = 1000


def has_own_draw_moves(agent: Agent) -> bool:
    """Whether the agent replaces `Agent.draw_moves`, so that its policy may not be how it plays.

    This checks for an override, since no number of sampled moves could show that they follow the
    policy. Trusting the policy wrongly would give a false verdict.
    """
    return getattr(agent.draw_moves, "__func__", None) is not Agent.draw_moves


class BatchedCopy(Copy):
    """A copy of a user's `Agent`. If it has its own `draw_moves`, that defines how it plays."""

    def __init__(self, agent: Agent, guard: Guard) -> None:
        self.agent, self.guard, self.game, self.effort = agent, guard, agent.game, agent.effort
        self.score_name, self.best_name = agent.score_name, agent.best_name
        self.draws_own_moves = has_own_draw_moves(agent)
        own = "the move that its draw_moves gives" if self.draws_own_moves else None
        self.drawn_name = agent.drawn_name or own

    def policy(self, state: State) -> Tensor:
        return torch.cat(self._guarded(self._played, state))

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        policy, best = map(torch.cat, zip(*self._guarded(self.agent.answer, state), strict=True))
        return self.policy(state) if self.draws_own_moves else policy, best

    def reply(self, question: Question, line: Line | None) -> Chances:
        return chances_in(self._traced(self._played, question.state)[0])[0]

    def best_of(self, question: Question, chances: Chances) -> list[int]:
        _, best = self._traced(self.agent.answer, question.state)[0]
        return best[0].nonzero()[:, 0].tolist()

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        scores, best = map(torch.cat, zip(*self._guarded(self._opinion, state), strict=True))
        return scores, best

    def held_to_best(self) -> Copy:
        return BatchedCopy(BestMoves(self.agent), self.guard)

    def as_searcher(self) -> Searcher | None:
        return self.agent.as_searcher()

    def _opinion(self, state: State) -> tuple[Tensor, Tensor]:
        with self.agent.reusing_policy(state):
            _, best = self.agent.answer(state)  # Unlike `best_moves`, this checks the contract.
            return self.agent.scores(state).detach().cpu(), best

    def _played(self, state: State) -> Tensor:
        """The policy by which the agent really plays. A move from `draw_moves` is one-hot."""
        legal = self.game.legal_moves(state)
        if not self.draws_own_moves:
            return checked_policy(self.agent, self.agent.policy(state), legal)
        drawn = one_hot(self.agent.draw_moves(state, self.generator), self.game.num_moves)
        if drawn.shape != legal.shape or (drawn * ~legal).any():
            raise AnswerError("drew an illegal move", "draw_moves must give one for each position")
        return drawn.float()

    def _guarded(self, work: Callable[[State], Result], state: State) -> list[Result]:
        """Runs `work` under the guard, in batches, and gives each batch's result."""
        found = []
        with counting("Asking the agent", len(state)) as add:
            for part in state.split(BATCH):
                found += self._traced(work, part)
                add(len(part))
        return found

    def _traced(self, work: Callable[[State], Result], state: State) -> list[Result]:
        """Runs `work` on one batch. After a fault, tries each position to find the cause."""
        try:
            return [self.guard.call(work, state.clone())]
        except FAULTS as fault:
            if len(state) == 1:
                raise blame(self.guard.name, fault, self.game, state) from fault
            alone = [self._traced(work, row)[0] for row in state[:, None]]
            if isinstance(fault, Overtime):  # The time limit is per move, and each alone met it.
                return alone
            batch = f"{self.guard.name}, given a batch of {len(state):,} positions,"
            raise blame(batch, fault, self.game, state[:1]) from fault
