"""Tests whether an agent's answers depend only on the position, as the fast exact methods assume.

The agent plays "real games": whole games from the first move, each with a new copy of it. One
long-lived copy is then asked about the same positions out of order. The agent "goes by the
position" if the answers agree, "goes by the history" if they differ in a repeatable way, and
otherwise "varies". A "good verdict" is proved, optimal or unbeatable, and is tested the most.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property, partial
from itertools import cycle, islice
from math import ceil, inf
from time import monotonic
from typing import TypeAlias, TypeVar

import torch
from torch import Tensor

from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State, is_extensive
from smallwits.core.solver import Solver
from smallwits.outside.adapt import guarded, is_built_in_agent
from smallwits.outside.agent import Chances, Copy, History, OutsideAgent, chances_in
from smallwits.outside.batched import has_own_draw_moves
from smallwits.outside.randomness import own_generators, random_state
from smallwits.outside.real_games import MAX_GAMES, RealGames, agree
from smallwits.runtime.progress import TIME_BUDGET_SECONDS, counting
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn

AnyAgent = TypeVar("AnyAgent", bound=BaseAgent)
SeatLine: TypeAlias = tuple[int, Line]
"""The agent's seat, and the moves so far in a game that it played."""
SAMPLE_GAMES, SAMPLE_SECONDS = 50, 5.0
"""Before any figure is given, the agent plays this many games per seat, or for this long."""
HURRIED_SECONDS = 1.0
"""Takes the place of SAMPLE_SECONDS in a league, which has a whole class of agents to test."""
FEW_GAMES = 5_000
"""If a seat has at most this many games, all are played before a favourable verdict."""
REPEATS = 20_000
"""How many moves are asked for again before a favourable verdict, if SAMPLE_SECONDS allow."""
HISTORY_SECONDS = 5 * TIME_BUDGET_SECONDS
"""The time allowed for playing all of one seat's games, if the history may matter."""
VARIES = (
    "Its answers vary: it draws random numbers, or does not repeat what it did before. For an"
    " exact result, have it return each move's probability instead of drawing a move. Building a"
    " network draws random numbers too, so build it when the file loads and not during a move."
)
TOO_MANY = (
    "It keeps state, or goes by the order of the moves, and has too many games to play them all in"
    " the time allowed. For an exact result, make its move depend only on the position."
)
TOO_SLOW = (
    "It was asked about every position, but a good verdict also needs each of its games played from"
    " a fresh start, and that would take over a minute for a seat. For a verdict, use evaluate."
)


def examined(agent: AnyAgent, signs: Iterable[int] = SEATS.values()) -> "AnyAgent | ExaminedAgent":
    """Wraps an agent in tests of whether its moves depend only on the position.

    The wrapper serves one audit, `prove` or match, in the seats `signs`. A built-in agent that uses
    no random numbers is returned as it is. So is one in an extensive game, which has its own tests.
    """
    if not isinstance(agent, Agent) or isinstance(agent, ExaminedAgent) or is_extensive(agent.game):
        return agent
    # An agent loaded from a run can also be of a user's class, or hold a user's noisy network.
    if isinstance(agent, OutsideAgent) or not is_built_in_agent(agent) or draws_numbers(agent):
        return ExaminedAgent(guarded(agent, type(agent).__name__, None), signs)
    return agent


def draws_numbers(agent: Agent) -> bool:
    """Whether the agent has its own `draw_moves`, or its policy draws random numbers."""
    if has_own_draw_moves(agent):
        return True
    searcher, generators = agent.as_searcher(), own_generators(agent)
    before = random_state(*generators)
    (searcher.with_simulations(0) if searcher else agent).policy(agent.game.initial(1, "cpu"))
    return random_state(*generators) != before


class ExaminedAgent(OutsideAgent):
    """An agent, with the test games that show whether its moves depend only on the position.

    Each audit, `prove` or match makes a new one, so no answer is reused from an earlier call.
    """

    def __init__(self, agent: OutsideAgent, signs: Iterable[int]) -> None:
        generator = torch.Generator().manual_seed(0)
        self._new_copy = partial(agent.new_copy, generator)
        super().__init__(self._new_copy(), self._new_copy)
        opening = Turn.opening(self.game)
        self.games = {sign: RealGames(self._new_copy, opening, sign) for sign in signs}
        self._is_sampled, self._disagrees, self._is_erratic = False, False, False
        self._has_drawn = False
        """Whether it used an RNG in `answer`, which also asks about positions outside its games."""
        self._compared = dict.fromkeys(self.games, 0)
        self._seconds_per_position = 0.0
        self.sample_seconds = HURRIED_SECONDS if self.kept.is_hurried else SAMPLE_SECONDS
        self.is_unconfirmed = False
        """Whether a good verdict could not be tested, because the agent is hurried and too slow."""

    @property
    def varies(self) -> bool:
        """Whether the agent is random: it used an RNG, or answered a repeated game differently."""
        self.sample()
        return self._is_erratic or any(games.varies for games in self.games.values())

    @property
    def goes_by_position(self) -> bool:
        """Whether its moves depend only on the position, as far as the tests so far show."""
        return not (self.varies or self._disagrees)

    @property
    def goes_by_history(self) -> bool:
        """Whether its answers depend on state or move order, but repeat in a repeated game."""
        return not self.varies and self._disagrees

    @property
    def play_name(self) -> str:
        return super().play_name if self.varies or self.drawn_name else self.best_name

    @property
    def games_played(self) -> int:
        """The number of distinct whole games played so far."""
        return sum(len(games.results) for games in self.games.values())

    def doubt(self, sign: int) -> str | None:
        """Why the games played in seat `sign` give no exact verdict, or None if they give one."""
        if self.varies:
            return VARIES
        return None if self.games[sign].is_complete else TOO_MANY

    def choices_in(self, sign: int, line: Line) -> list[tuple[Chances, int]] | None:
        """The agent's (probabilities, move) at each of its turns in `line`. None if `varies`."""
        asked = ((self.games[sign].answers.get(line[:at]), move) for at, move in enumerate(line))
        return None if self.varies else [(answer[1], move) for answer, move in asked if answer]

    def needs_new_copies(self) -> bool:
        return not self.goes_by_position

    def sample(self) -> None:
        """Plays the first test games, on the first call only. A fast agent plays all its games."""
        if not self._is_sampled:
            self._is_sampled = True
            for games in self.games.values():
                games.sample(SAMPLE_GAMES, self.sample_seconds)
                games.finish(self.sample_seconds / 5)
                for _, chances in games.answers.values():
                    self.note(chances)
            self.compare()

    def play_all(self, sign: int) -> bool:
        """Plays all the games of one seat. Gives False if they do not fit in the time allowed."""
        games = self.games[sign]
        if self.kept.history is History.ANY_ORDER:
            games.ask_every_history(HISTORY_SECONDS)
        else:
            games.finish(HISTORY_SECONDS)
        self.compare()
        return games.is_complete

    def seek_shortfall(self, sign: int, target: int, guide: Solver | None) -> None:
        """Plays for a few seconds, or until the agent gets less than `target` in a game."""
        self.games[sign].guide = guide
        self.games[sign].sample(MAX_GAMES, self.sample_seconds, target)

    def verify(self, sign: int, shortfall: Line | None, is_good: bool) -> None:
        """Tests the claims of an audit or `prove` about one seat, by playing the agent.

        `shortfall` is a game to replay, in which the agent is said to do worse than it should.
        `is_good` claims that it never loses, or always gets its target. Both may be given: an agent
        may let a win slip and never lose. Afterwards, check `goes_by_position` and `varies` again.
        """
        if shortfall:
            self._replay(sign, shortfall)
        if is_good:
            self._confirm(sign)

    def _confirm(self, sign: int) -> None:
        """Tests a favourable verdict: plays all games if few or fast, then rechecks the answers."""
        if self.varies:
            return
        games, seconds = self.games[sign], self.sample_seconds
        are_few = games.estimate <= FEW_GAMES
        if are_few and self.kept.is_hurried:
            games.finish(TIME_BUDGET_SECONDS)
            if not games.is_complete and len(games.results) <= FEW_GAMES:
                self.is_unconfirmed = True
                return
        games.sample(FEW_GAMES, inf if are_few else seconds)
        if self.kept.history is not History.UNSEEN:
            self.play_all(sign)
        # Early games overstate the time per game, so try even if the estimate is 5 times too long.
        elif games.estimate * games.pace <= HISTORY_SECONDS:
            games.finish(TIME_BUDGET_SECONDS)
        games.repeat(REPEATS, seconds)
        self.compare()
        affordable = seconds / max(self._seconds_per_position, seconds / REPEATS)
        self._compare([(sign, line) for line in games.answers], ceil(affordable))

    def _replay(self, sign: int, line: Line) -> None:
        """Replays a game with a new copy. A deviation not explained by state marks it as random."""
        is_followed = self.games[sign].replays(line)
        self.compare()
        self._is_erratic |= not (is_followed or self._disagrees)

    def compare(self) -> None:
        """Checks that the long-lived copy, asked out of order, answers as the agent did in games.

        It covers the answers that are new since the last call, and the first few again.
        """
        self._disagrees |= self._has_drawn  # Then only its games can give exact figures.
        asked = []
        for sign, games in self.games.items():
            lines = [*games.answers]
            del lines[SAMPLE_GAMES : self._compared[sign]]
            asked += [(sign, line) for line in lines]
            self._compared[sign] = len(games.answers)
        if self.goes_by_position or self._has_drawn:  # It may also draw in its games' positions.
            self._compare(asked)

    def answer(self, state: State) -> tuple[Tensor, Tensor]:
        """The policy and best moves. A stateful or random agent is restarted for each position."""
        if self.goes_by_position:
            before, answer = random_state(*self._generators), super().answer(state)
            self._has_drawn |= random_state(*self._generators) != before
            return answer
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
        # The agent makes half the moves, and a typical game lasts about half of max_length.
        return per_game * 4 / self.game.max_length

    @cached_property
    def _generators(self) -> list[object]:
        return [self.kept.generator, *own_generators(self.kept)]

    def _compare(self, asked: list[SeatLine], count: int | None = None) -> None:
        """Asks the long-lived copy again, and notes if it differs from the games or uses an RNG."""
        if self.varies or not asked:
            return
        generators = self.kept.generator, *own_generators(self.kept)
        before = random_state(*generators)
        differing = self._differing(self.kept, asked, count)
        self._is_erratic |= random_state(*generators) != before
        if differing and self.goes_by_position:
            self._disagrees = True
            self._is_erratic = not self._can_reproduce(asked)

    def _can_reproduce(self, asked: list[SeatLine]) -> bool:
        """Whether two new copies, asked out of order, differ from the games at the same moves.

        If they do, the agent keeps state. If not, it is random.
        """
        with closing(self._new_copy()) as one, closing(self._new_copy()) as other:
            # Ask everything twice, since some state shows only when the first move is repeated.
            first, second = (self._differing(copy, asked, 2 * len(asked)) for copy in (one, other))
        for sign, line in first[:: len(first) // SAMPLE_GAMES + 1]:
            games = self.games[sign]
            games.replays(next(game for game in games.results if game[: len(line)] == line))
        return bool(first) and first == second

    def _differing(
        self, copy: Copy, asked: list[SeatLine], count: int | None = None
    ) -> list[SeatLine]:
        """The questions that `copy`, asked out of order, answers differently than in the games.

        With `count`, the positions are cycled through until that many have been asked.
        """
        real = [self.games[sign].answers[line] for sign, line in asked]
        first, *others = dict.fromkeys(turn for turn, _ in real)
        random.Random(0).shuffle(others)
        # Start with a game's first move, since an agent may reset its state when it sees one.
        turns = [*islice(cycle([first, *others]), count or 1 + len(others))]
        try:
            # The first call is not timed, since it may load a model.
            policies = [copy.policy(first.state)]
            started = monotonic()
            if turns[1:]:
                policies.append(copy.policy(torch.cat([turn.state for turn in turns[1:]])))
        except UserError:  # It answered these during games, so failing now is a difference.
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
