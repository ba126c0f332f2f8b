"""A board game's agent in a `Host`. Where it has a fault, it forfeits the game."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import FORFEIT, Game, State
from smallwits.outside.adapt import guarded
from smallwits.outside.agent import Chances, Copy, History, OutsideAgent
from smallwits.outside.fault_log import FaultLog
from smallwits.outside.faults import where
from smallwits.outside.guard import Guard
from smallwits.outside.host import Fault
from smallwits.outside.randomness import globals_seeded_by, own_generators, random_state
from smallwits.runtime.seeds import seeded_generator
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
        self.generator = torch.Generator().manual_seed(torch.initial_seed())
        self.load_seeds = seeded_generator(torch.initial_seed(), device="cpu")
        with globals_seeded_by(self.load_seeds):
            self.agent = guarded(load(), name, None)
        self.copies: dict[CopyName, Copy] = {}
        self.has_opened = False
        self.watched: tuple[list[object], object] | None = None
        """The generators that the latest questions may draw from, and their state before."""

    def traits(self) -> Traits:
        kept = self.agent.kept
        return Traits(kept.history, kept.draws_own_moves, kept.drawn_name, kept.best_name)

    def open(self, name: CopyName) -> None:
        """The first copy is the one that loading made, so it costs no time after a restart."""
        agent = self.agent.held_to_best() if name.is_held_to_best else self.agent
        with globals_seeded_by(self.load_seeds):
            self.copies[name] = agent.new_copy(self.generator) if self.has_opened else agent.kept
        self.copies[name].generator, self.has_opened = self.generator, True

    def reply(self, name: CopyName, question: Question, line: Line | None) -> Chances:
        if name not in self.copies:
            self.open(name)
        copy = self.copies[name]
        if not self.watched:  # Only now, since numbers drawn while loading do not count.
            generators = [self.generator, *(own_generators(copy) if line is None else ())]
            self.watched = generators, random_state(*generators)
        return copy.reply(question, line)

    def answer(self, name: CopyName, question: Question, _: None) -> tuple[Chances, list[int]]:
        chances = self.reply(name, question, None)
        return chances, self.copies[name].best_of(question, chances)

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
        self.opened_at: int | None = None
        """The host's count of restarts when this copy was opened there."""

    def reply(self, question: Question, line: Line | None) -> Chances:
        key = _key(question)
        # A fault in a question out of order says nothing of how it plays, if it keeps state.
        known = self.log.fatal.get(key) if key in self.log.in_games else None
        answer: Any = known or self._open() or self.host.ask("reply", self.name, question, line)
        return {FORFEIT: 1.0} if self._is_fault(answer, question, in_game=True) else answer

    def policy(self, state: State) -> Tensor:
        policy = np.zeros((len(state), self.game.num_moves))
        for row, chances in self._ask_each("reply", state):
            policy[row, [*chances]] = [*chances.values()]
        return torch.from_numpy(policy)

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        shape = len(state), self.game.num_moves
        policy, best = np.zeros(shape), np.zeros(shape, bool)
        for row, (chances, moves) in self._ask_each("answer", state):
            policy[row, [*chances]], best[row, moves] = [*chances.values()], True
        return torch.from_numpy(policy), torch.from_numpy(best)

    def held_to_best(self) -> Copy:
        return HostedCopy(self.game, self.log, self.traits, is_held=True)

    def close(self) -> None:
        self._mirror_draws(closing=self.name)

    def _open(self) -> Fault | None:
        """Runs the agent's file again, which may take longer than a move."""
        if self.opened_at == self.host.restarts:
            return None
        self.opened_at = self.host.restarts
        return self.host.ask("open", self.name, is_loading=True)

    def _ask_each(self, method: str, state: State) -> Iterator[tuple[int, Any]]:
        """Each row and its answer, but for the rows in which the agent has a fault."""
        every = questions(self.game, state)
        asked = [row for row, question in enumerate(every) if _key(question) not in self.log.fatal]
        self._open()
        answers = self.host.ask_each(method, [(self.name, every[row], None) for row in asked])
        for row, answer in zip(asked, answers, strict=True):
            if not self._is_fault(answer, every[row], in_game=False):
                yield row, answer
        self._mirror_draws(closing=None)

    def _is_fault(self, answer: object, question: Question, in_game: bool) -> bool:
        if isinstance(answer, Fault):
            place = where(self.game, question.state) if answer.is_fatal else ""
            self.log.add(_key(question), answer, place, in_game)
        return isinstance(answer, Fault)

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
