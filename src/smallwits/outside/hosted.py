"""A board game's agent in a `Host`. Where it has a fault, it forfeits the game."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smallwits.core.agent import Agent, argmax_mask
from smallwits.core.errors import UserError
from smallwits.core.game import FORFEIT, Game, State
from smallwits.outside.adapt import guarded
from smallwits.outside.agent import Chances, Copy, History, OutsideAgent
from smallwits.outside.fault_log import FaultLog
from smallwits.outside.faults import where
from smallwits.outside.guard import Guard
from smallwits.outside.host import Fault
from smallwits.outside.randomness import own_generators, random_state
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Question, questions


class Traits(NamedTuple):
    history: History
    draws_own_moves: bool
    drawn_name: str | None
    best_name: str


class CopyName(NamedTuple):
    number: int
    is_held_to_best: bool


class CopyServer:
    """Lives in the child process, and keeps the copies of the agent that are in use."""

    def __init__(self, load: Callable[[], Agent], name: str) -> None:
        self.agent = guarded(load(), name, None)
        self.generator = torch.Generator().manual_seed(torch.initial_seed())
        self.copies: dict[CopyName, Copy] = {}
        self.watched: tuple[list[object], object] | None = None
        """The generators that the latest questions may draw from, and their state before."""

    def traits(self) -> Traits:
        kept = self.agent.kept
        return Traits(kept.history, kept.draws_own_moves, kept.drawn_name, kept.best_name)

    def reply(self, name: CopyName, question: Question, line: Line | None) -> Chances:
        if name not in self.copies:
            agent = self.agent.held_to_best() if name.is_held_to_best else self.agent
            self.copies[name] = agent.new_copy(self.generator)
        copy = self.copies[name]
        if not self.watched:  # Only now, since numbers drawn while loading do not count.
            generators = [self.generator, *(own_generators(copy) if line is None else ())]
            self.watched = generators, random_state(*generators)
        return copy.reply(question, line)

    def has_drawn_numbers(self, closing: CopyName | None) -> bool:
        """Whether the agent has used a random generator since this was last asked."""
        watched, self.watched = self.watched, None
        has_drawn = bool(watched and random_state(*watched[0]) != watched[1])
        if closing and (copy := self.copies.pop(closing, None)):
            copy.close()
        return has_drawn


class HostedCopy(Copy):
    """Stands in for one of the copies that a `CopyServer` keeps."""

    is_hurried = True
    _numbers = count()

    def __init__(self, game: Game, log: FaultLog, traits: Traits, is_held: bool = False) -> None:
        self.game, self.log, self.host, self.traits = game, log, log.host, traits
        self.history, self.draws_own_moves, self.drawn_name, self.best_name = traits
        if is_held:
            self.draws_own_moves, self.drawn_name = False, None
        self.name = CopyName(next(self._numbers), is_held)
        self.guard = Guard("it", self.host.move_seconds, None)

    def reply(self, question: Question, line: Line | None) -> Chances:
        known = self.log.fatal.get(_key(question))
        answer = known or self.host.ask("reply", self.name, question, line)
        return self._chances(answer, question, in_game=True)

    def policy(self, state: State) -> Tensor:
        policy, every = np.zeros((len(state), self.game.num_moves)), questions(self.game, state)
        asked = [row for row, question in enumerate(every) if _key(question) not in self.log.fatal]
        answers = self.host.ask_each("reply", [(self.name, every[row], None) for row in asked])
        for row, answer in zip(asked, answers, strict=True):
            for move, chance in self._chances(answer, every[row], in_game=False).items():
                if move != FORFEIT:
                    policy[row, move] = chance
        self._mirror_draws(closing=None)
        return torch.from_numpy(policy)

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        policy = self.policy(state)
        return policy, argmax_mask(policy, policy > 0)

    def held_to_best(self) -> Copy:
        return HostedCopy(self.game, self.log, self.traits, is_held=True)

    def close(self) -> None:
        self._mirror_draws(closing=self.name)

    def _chances(self, answer: Chances | Fault, question: Question, in_game: bool) -> Chances:
        if not isinstance(answer, Fault):
            return answer
        place = where(self.game, question.state) if answer.is_fatal else ""
        self.log.add(_key(question), answer, place, in_game)
        return {FORFEIT: 1.0}

    def _mirror_draws(self, closing: CopyName | None) -> None:
        """Draws a number here if the agent drew any there, so the audit sees that it varies."""
        if self.host.is_running and self.host.ask("has_drawn_numbers", closing) is True:
            torch.rand(1, generator=self.generator)


def _key(question: Question) -> str:
    return question.row.tobytes().hex()


def hosted_agent(game: Game, log: FaultLog) -> OutsideAgent:
    """The agent in `log.host`, whose server is a `CopyServer`."""
    if isinstance(traits := log.host.ask("traits"), Fault):
        raise UserError(traits.message)
    return OutsideAgent(HostedCopy(game, log, traits), lambda: HostedCopy(game, log, traits))
