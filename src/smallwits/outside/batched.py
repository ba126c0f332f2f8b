"""Someone's `Agent`, which answers a batch at a time, with its faults traced to a position."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from smallwits.core.agent import Agent, BestMoves, Searcher, ask, checked_policy
from smallwits.core.game import State
from smallwits.outside.agent import Chances, Copy, chances_in
from smallwits.outside.faults import FAULTS, AnswerError, Overtime, blame
from smallwits.outside.guard import Guard
from smallwits.runtime.progress import counting
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn

Result = TypeVar("Result")
BATCH = 1000


class BatchedCopy(Copy):
    """If the agent has its own `draw_moves`, that is how it plays, whatever its policy says."""

    def __init__(self, agent: Agent, guard: Guard) -> None:
        self.agent, self.guard, self.game, self.effort = agent, guard, agent.game, agent.effort
        self.score_name, self.best_name = agent.score_name, agent.best_name
        self.draws_own_moves = agent._overrides("draw_moves")
        own = "the move that its draw_moves gives" if self.draws_own_moves else None
        self.drawn_name = agent.drawn_name or own

    def policy(self, state: State) -> Tensor:
        return torch.cat(self._guarded(self._played, state))

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        policy, best = self._stated(state)
        return self.policy(state) if self.draws_own_moves else policy, best

    def reply(self, turn: Turn, line: Line) -> Chances:
        return chances_in(self._traced(self._played, turn.state)[0])[0]

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        policy, best = self._stated(state)  # This also checks it.
        if not (self.agent._overrides("scores") or self.agent._overrides("opinion")):
            return policy, best
        return torch.cat(self._guarded(lambda part: self.agent.opinion(part)[0], state)), best

    def held_to_best(self) -> Copy:
        return BatchedCopy(BestMoves(self.agent), self.guard)

    def as_searcher(self) -> Searcher | None:
        return self.agent.as_searcher()

    def _stated(self, state: State) -> tuple[Tensor, Tensor]:
        def checked(part: State) -> tuple[Tensor, Tensor]:
            return ask(self.agent, part, self.game.legal_moves(part), dtype=None)

        policy, best = map(torch.cat, zip(*self._guarded(checked, state), strict=True))
        return policy, best

    def _played(self, state: State) -> Tensor:
        legal = self.game.legal_moves(state)
        if not self.draws_own_moves:
            return checked_policy(self.agent, self.agent.policy(state), legal)
        drawn = one_hot(self.agent.draw_moves(state, self.generator), self.game.num_moves)
        if drawn.shape != legal.shape or (drawn * ~legal).any():
            raise AnswerError("drew no legal move", "draw_moves must give one for each position")
        return drawn.float()

    def _guarded(self, work: Callable[[State], Result], state: State) -> list[Result]:
        found = []
        with counting("Asking the agent", len(state)) as add:
            for part in state.split(BATCH):
                found += self._traced(work, part)
                add(len(part))
        return found

    def _traced(self, work: Callable[[State], Result], state: State) -> list[Result]:
        """After a fault in a batch, it tries each position alone."""
        try:
            return [self.guard.call(work, state.clone())]
        except FAULTS as fault:
            if len(state) == 1:
                raise blame(self.guard.name, fault, self.game, state) from fault
            alone = [self._traced(work, row)[0] for row in state[:, None]]
            if isinstance(fault, Overtime):  # The limit is for one move.
                return alone
            batch = f"{self.guard.name}, given a batch of {len(state):,} positions,"
            raise blame(batch, fault, self.game, state[:1]) from fault
