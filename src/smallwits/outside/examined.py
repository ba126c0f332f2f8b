"""Finds out whether an agent goes by the position alone, as the quick exact methods assume.

It plays real games, and compares them with what one copy says when it is asked out of order.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from math import ceil, inf
from time import monotonic
from typing import TypeAlias, TypeVar

import torch
from torch import Tensor

from smallwits.core.agent import Agent, BaseAgent, BestMoves
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State
from smallwits.outside.adapt import guarded
from smallwits.outside.agent import Chances, Copy, OutsideAgent, chances_in
from smallwits.outside.randomness import own_generators, random_state
from smallwits.outside.real_games import RealGames, agree
from smallwits.runtime.progress import TIME_BUDGET_SECONDS, counting
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn

AnyAgent = TypeVar("AnyAgent", bound=BaseAgent)
Question: TypeAlias = tuple[int, Line]
"""The agent's seat, and the moves of a real game so far."""
SAMPLE_GAMES, SAMPLE_SECONDS = 50, 5.0
"""Of each seat, before any figure is given."""
FEW_GAMES = 5_000
"""Before a good verdict so many are all played, however long that takes."""
REPEATS = 20_000
"""Before a good verdict it is asked again so often, or for SAMPLE_SECONDS."""
HISTORY_SECONDS = 5 * TIME_BUDGET_SECONDS
"""For all the games of one seat, where the history may matter."""
VARIES = (
    "Its answers vary: it draws random numbers, or does not repeat what it did before. For an"
    " exact result, have it give each move's probability, and not draw one. Making a network draws"
    " numbers too, so do that as its file loads."
)
TOO_MANY = (
    "It keeps state, or goes by the order of the moves, and has too many games to play them all in"
    " the time allowed. For an exact result, have it go by the position alone."
)


def examined(agent: AnyAgent, signs: Iterable[int] = SEATS.values()) -> "AnyAgent | ExaminedAgent":
    """For one audit, proof or match in those seats. One of ours needs no examining."""
    if not isinstance(agent, Agent) or isinstance(agent, ExaminedAgent):
        return agent
    # A run may hold a user's own agent or network, of which nothing can be assumed either.
    if isinstance(agent, OutsideAgent) or not is_ours(agent) or draws_numbers(agent):
        return ExaminedAgent(guarded(agent, type(agent).__name__, None), signs)
    return agent


def is_ours(agent: Agent) -> bool:
    if isinstance(agent, BestMoves):
        return is_ours(agent.agent)
    return type(agent).__module__.startswith("smallwits.")


def draws_numbers(agent: Agent) -> bool:
    """Whether it has its own `draw_moves`, or a policy with noise, as a user's network may."""
    if agent._overrides("draw_moves"):
        return True
    searcher, generators = agent.as_searcher(), own_generators(agent)
    before = random_state(*generators)
    (searcher.with_simulations(0) if searcher else agent).policy(agent.game.initial(1, "cpu"))
    return random_state(*generators) != before


class ExaminedAgent(OutsideAgent):
    """What it finds out lasts as long as this object, which is one call."""

    def __init__(self, agent: OutsideAgent, signs: Iterable[int]) -> None:
        generator = torch.Generator().manual_seed(0)
        self._new_copy = partial(agent.new_copy, generator)
        super().__init__(self._new_copy(), self._new_copy)
        opening = Turn.opening(self.game)
        self.games = {sign: RealGames(self._new_copy, opening, sign) for sign in signs}
        self._is_sampled, self._disagrees, self._is_erratic = False, False, False
        self._compared = dict.fromkeys(self.games, 0)
        self._seconds_per_position = 0.0

    @property
    def varies(self) -> bool:
        """Whether it may answer the same game in two ways."""
        self.sample()
        return self._is_erratic or any(games.varies for games in self.games.values())

    @property
    def goes_by_position(self) -> bool:
        """As far as is known."""
        return not (self.varies or self._disagrees)

    @property
    def goes_by_history(self) -> bool:
        """Whether it keeps state, or goes by the order of the moves, but repeats each game."""
        return not self.varies and self._disagrees

    @property
    def play_name(self) -> str:
        return super().play_name if self.varies or self.drawn_name else self.best_name

    def doubt(self, sign: int) -> str | None:
        """Why its real games in that seat do not settle how good it is, if they do not."""
        return VARIES if self.varies else None if self.games[sign].is_complete else TOO_MANY

    def choices_in(self, sign: int, line: Line) -> list[tuple[Chances, int]] | None:
        """At each of its turns in a real game: its answer, and the move made. None if it varies."""
        asked = ((self.games[sign].answers.get(line[:at]), move) for at, move in enumerate(line))
        return None if self.varies else [(answer[1], move) for answer, move in asked if answer]

    def needs_new_copies(self) -> bool:
        return not self.goes_by_position

    def sample(self) -> None:
        """The first look, which is taken once. A quick agent plays all its games."""
        if not self._is_sampled:
            self._is_sampled = True
            for games in self.games.values():
                games.sample(SAMPLE_GAMES, SAMPLE_SECONDS)
                games.finish(SAMPLE_SECONDS / 5)
                for _, chances in games.answers.values():
                    self.note(chances)
            self.compare()

    def play_all(self, sign: int) -> bool:
        """For an agent that may go by the history. False if its games do not fit in the time."""
        games = self.games[sign]
        (games.ask_every_history if self.kept.is_history_table else games.finish)(HISTORY_SECONDS)
        self.compare()
        return games.is_complete

    def confirm(self, sign: int) -> None:
        """Before a good verdict: all its games if they are few or quick, and then again."""
        if self.varies:
            return
        games = self.games[sign]
        games.sample(FEW_GAMES, inf if games.estimate <= FEW_GAMES else SAMPLE_SECONDS)
        if self.kept.sees_history:
            self.play_all(sign)
        elif games.estimate * games.pace <= HISTORY_SECONDS:  # The first games are the slowest.
            games.finish(TIME_BUDGET_SECONDS)
        games.repeat(REPEATS, SAMPLE_SECONDS)
        self.compare()
        affordable = SAMPLE_SECONDS / max(self._seconds_per_position, SAMPLE_SECONDS / REPEATS)
        self._compare([(sign, line) for line in games.answers], ceil(affordable))

    def replay(self, sign: int, line: Line) -> None:
        """Before a losing game is shown: a new copy must play it."""
        is_followed = self.games[sign].replays(line)
        self.compare()
        self._is_erratic |= not (is_followed or self._disagrees)

    def compare(self) -> None:
        """Asks the kept copy about the new positions of the real games, and some old ones."""
        asked = []
        for sign, games in self.games.items():
            lines = [*games.answers]
            del lines[SAMPLE_GAMES : self._compared[sign]]
            asked += [(sign, line) for line in lines]
            self._compared[sign] = len(games.answers)
        if self.goes_by_position:
            self._compare(asked)

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        """A copy that may keep state is shown only one position."""
        if self.goes_by_position:
            return super().answer(state)
        answers = []
        with counting("Asking the agent", len(state)) as add:
            for row in state[:, None]:
                with closing(self._new_copy()) as copy:
                    answers.append(copy.answer(row))
                add(1)
        policy, best = map(torch.cat, zip(*answers, strict=True))
        return policy, best

    def seconds_per_move(self) -> float:
        if not self.kept.guard.seconds:
            return 0.0
        if self.goes_by_position:
            return self._seconds_per_position
        per_game = max(games.pace for games in self.games.values())
        return per_game * 4 / self.game.max_length  # Half the moves, of half the longest game.

    def _compare(self, asked: list[Question], count: int | None = None) -> None:
        if self.varies or not asked:
            return
        generators = self.kept.generator, *own_generators(self.kept)
        before = random_state(*generators)
        differing = self._differing(self.kept, asked, count)
        self._is_erratic |= random_state(*generators) != before
        if differing and self.goes_by_position:
            self._disagrees = True
            self._is_erratic = not self._can_reproduce(asked)

    def _can_reproduce(self, asked: list[Question]) -> bool:
        """State makes the same difference each time, and chance does not."""
        with closing(self._new_copy()) as one, closing(self._new_copy()) as other:
            # Twice round, for state that shows only when the first move is asked again.
            first, second = (self._differing(copy, asked, 2 * len(asked)) for copy in (one, other))
        for sign, line in first[:: len(first) // SAMPLE_GAMES + 1]:
            games = self.games[sign]
            games.replays(next(game for game in games.results if game[: len(line)] == line))
        return bool(first) and first == second

    def _differing(
        self, copy: Copy, asked: list[Question], count: int | None = None
    ) -> list[Question]:
        """Where `copy` does not give the real answer. With `count`, it is asked so often in all."""
        real = [self.games[sign].answers[line] for sign, line in asked]
        first, *others = dict.fromkeys(turn for turn, _ in real)
        random.Random(0).shuffle(others)
        # A first move comes first, since an agent may take that as the sign to reset itself.
        turns = [*islice(cycle([first, *others]), count or 1 + len(others))]
        try:
            policies = [copy.policy(first.state)]  # It may load a model, so it is not timed.
            started = monotonic()
            if turns[1:]:
                policies.append(copy.policy(torch.cat([turn.state for turn in turns[1:]])))
        except UserError:  # It had no fault in these positions when it met them in a game.
            return asked
        self._seconds_per_position = (monotonic() - started) / len(turns)
        said = defaultdict[Turn, list[Chances]](list)
        for turn, chances in zip(turns, chances_in(torch.cat(policies)), strict=True):
            said[turn].append(chances)
        return [
            question
            for question, (turn, chances) in zip(asked, real, strict=True)
            if not all(agree(chances, other) for other in said[turn])
        ]
