"""Someone's `Agent`, which answers a batch at a time, with its faults traced to a position."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor

from smallwits.core.agent import Agent, Searcher, ask
from smallwits.core.game import State
from smallwits.outside.faults import FAULTS, AnswerError, Overtime, blame, time_limit

Result = TypeVar("Result")


class GuardedAgent(Agent):
    def __init__(self, agent: Agent, name: str, move_seconds: float | None) -> None:
        self.agent, self.game, self.name, self.move_seconds = agent, agent.game, name, move_seconds
        self.score_name, self.best_name = agent.score_name, agent.best_name
        self.drawn_name, self.effort = agent.drawn_name, agent.effort

    def policy(self, state: State) -> Tensor:
        return self.answer(state)[0]

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        def checked(part: State) -> tuple[Tensor, Tensor]:
            return ask(self.agent, part, self.game.legal_moves(part), dtype=None)

        policy, best = map(torch.cat, zip(*self._guarded(checked, state), strict=True))
        return policy, best

    def opinion(self, state: State) -> tuple[Tensor, Tensor]:
        answer = self.answer(state)  # This also checks it.
        if not (self.agent._overrides("scores") or self.agent._overrides("opinion")):
            return answer
        return torch.cat(self._guarded(lambda part: self.agent.opinion(part)[0], state)), answer[1]

    def draw_moves(self, state: State, generator: torch.Generator) -> Tensor:
        def checked(part: State) -> Tensor:
            moves = self.agent.draw_moves(part.clone(), generator)
            if not self.game.legal_moves(part).gather(1, moves[:, None]).all():
                raise AnswerError("drew an illegal move", "mend its draw_moves")
            return moves

        if not self._overrides("draw_moves"):
            return super().draw_moves(state, generator)
        return torch.cat(self._guarded(checked, state))

    def _overrides(self, method: str) -> bool:
        return self.agent._overrides(method)

    def as_searcher(self) -> Searcher | None:
        return self.agent.as_searcher()

    def _guarded(self, work: Callable[[State], Result], state: State) -> list[Result]:
        """After a fault in a batch, it tries each position alone."""
        try:
            with time_limit(self.move_seconds) as timed:
                return [timed(work, state.clone())]
        except FAULTS as fault:
            if len(state) == 1:
                raise blame(self.name, fault, self.game, state) from fault
            alone = [self._guarded(work, row)[0] for row in state[:, None]]
            if isinstance(fault, Overtime):  # The limit is for one move.
                return alone
            batch = f"{self.name}, given a batch of {len(state):,} positions,"
            raise blame(batch, fault, self.game, state[:1]) from fault
