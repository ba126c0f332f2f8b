"""Games that an outside agent really plays, each from the first move and by a new copy of it."""

import heapq
import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from math import inf
from time import monotonic

from smallwits.core.game import seat_name
from smallwits.core.solver import Solver
from smallwits.outside.agent import Chances, Copy
from smallwits.outside.function import TOLERANCE
from smallwits.outside.randomness import random_state
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn

MAX_GAMES = 1_000_000
"""In one seat. They are kept, and take about 500 MB."""


class RealGames:
    """One seat's games against every reply. Each new one leaves the others as early as it can."""

    def __init__(self, new_copy: Callable[[], Copy], opening: Turn, sign: int) -> None:
        self.new_copy, self.opening, self.sign = new_copy, opening, sign
        self.answers: dict[Line, tuple[Turn, Chances]] = {}
        """Its first answer after each line of moves."""
        self.results: dict[Line, int] = {}
        """For the agent, of each whole game: +1, 0 or -1."""
        self.worst = 1
        self.varies = False
        """Whether it drew random numbers, or answered one line in two ways."""
        self.guide: Solver | None = None
        """If given, the opponent tries its best replies first."""
        self.deadline = inf
        self._played, self._sampled, self._seconds = 0, 0, 0.0
        self.estimate = 0.0
        """About how many games there are, from the choices in those sampled (Knuth, 1975)."""
        self._unplayed: list[tuple[int, float, Line]] = [(0, 0.0, ())]
        self._random = random.Random(0)

    @property
    def is_complete(self) -> bool:
        return not self._unplayed

    @property
    def pace(self) -> float:
        """Seconds for a game, with its start."""
        return self._seconds / self._played

    def sample(self, games: int, seconds: float, target: int = -1) -> None:
        """Plays new ones, up to either limit or the first in which it gets less than `target`."""
        for line in islice(self._within(seconds, self._new_lines(target)), games):
            ways = min(self._play(line)[1], MAX_GAMES**2)
            self._sampled += 1
            self.estimate += (ways - self.estimate) / self._sampled

    def finish(self, seconds: float, target: int = -1) -> None:
        """Plays the rest, but gives up once they are seen to take longer than that."""
        end = monotonic() + seconds
        for line in self._within(seconds, self._new_lines(target)):
            self._play(line)
            left = len(self._unplayed)
            is_too_large = max(self.estimate, len(self.results) + left) > MAX_GAMES
            if self.varies or is_too_large or monotonic() + left * self.pace > end:
                break

    def ask_every_history(self, seconds: float) -> None:
        """As `finish`, for an agent that is a function of the history: it needs no new start."""
        with self._watched_copy() as copy:
            for line in self._within(seconds, self._new_lines(-1)):
                self._play_on(copy, self.opening.along(line)[-1], line, ())
                if max(self.estimate, len(self.results) + len(self._unplayed)) > MAX_GAMES:
                    break

    def repeat(self, moves: int, seconds: float) -> None:
        """Plays the same games again, until it has made about so many moves."""
        lines = self._random.sample([*self.results], min(moves, len(self.results)))
        games = moves * 2 // max(map(len, lines))
        for line in islice(self._within(seconds, cycle(lines)), games):
            if not self.replays(line) or self.varies:
                break

    def replays(self, line: Line) -> bool:
        """Whether it follows that game, if its opponent does."""
        return self._play(line)[0] == line

    def short_of(self, target: int) -> list[Line]:
        return [line for line, result in self.results.items() if result < target]

    def _new_lines(self, target: int) -> Iterator[Line]:
        while self._unplayed and self.worst >= target:
            yield heapq.heappop(self._unplayed)[-1]

    def _within(self, seconds: float, lines: Iterator[Line]) -> Iterator[Line]:
        """The first in any case. It takes no line from `lines` that will not be played."""
        end = min(monotonic() + seconds, self.deadline)
        with counting(f"Playing it as {seat_name(self.sign)}", unit="games") as add:
            for line in lines:
                yield line
                add(1)
                if monotonic() > end:
                    break

    @contextmanager
    def _watched_copy(self) -> Iterator[Copy]:
        copy = self.new_copy()  # It may draw random numbers as it loads.
        before = random_state(copy.generator)
        with closing(copy), copy.guard:
            yield copy
        self.varies |= random_state(copy.generator) != before

    def _play(self, start: Line) -> tuple[Line, int]:
        """A game that follows `start` as far as the agent does, and then goes on at random."""
        started = monotonic()
        with self._watched_copy() as copy:
            played = self._play_on(copy, self.opening, (), start)
        self._played, self._seconds = self._played + 1, self._seconds + monotonic() - started
        return played

    def _play_on(self, copy: Copy, turn: Turn, line: Line, start: Line) -> tuple[Line, int]:
        """The whole game, and the product of the numbers of choices on the way."""
        ways = 1
        while moves := turn.moves:
            if len(line) == turn.game.max_length:
                raise limits.endless(turn.game)
            if turn.player == self.sign:
                moves = [*self._ask(copy, turn, line)]
            if len(line) < len(start) and start[len(line)] in moves:
                move = start[len(line)]
            else:
                move, start = self._branch(turn, line, moves), ()
            turn, line, ways = turn.after(move), (*line, move), ways * len(moves)
        self.results[line] = result = self.sign * turn.outcome
        self.worst = min(self.worst, result)
        return line, ways

    def _ask(self, copy: Copy, turn: Turn, line: Line) -> Chances:
        chances = copy.reply(turn, line)
        self.varies |= not agree(self.answers.setdefault(line, (turn, chances))[1], chances)
        return chances

    def _branch(self, turn: Turn, line: Line, moves: list[int]) -> int:
        """Picks one of the moves, and leaves the others for later games."""
        if len(moves) == 1:
            return moves[0]
        choices = moves
        if self.guide and turn.player != self.sign:
            values = self.guide.move_scores(turn.state, distances=False)[0].nan_to_num().sign()
            choices = [move for move in moves if values[move] == values[moves].max()]
        chosen = self._random.choice(choices)
        for move in moves:
            if move != chosen:
                heapq.heappush(self._unplayed, (len(line), self._random.random(), (*line, move)))
        return chosen


def agree(one: Chances, other: Chances) -> bool:
    """But for rounding, which in a network may depend on the size of the batch."""
    return one == other or (
        one.keys() == other.keys() and all(abs(one[m] - other[m]) < TOLERANCE for m in one)
    )
