"""Plays "real games": whole games from the first move, each with a new copy of the agent."""

import heapq
import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from math import inf
from time import monotonic

from smallwits.core.game import FORFEIT, seat_name
from smallwits.core.solver import Solver
from smallwits.outside.agent import Chances, Copy
from smallwits.outside.function import TOLERANCE
from smallwits.outside.randomness import random_state
from smallwits.runtime.progress import counting
from smallwits.solvers import limits
from smallwits.solvers.game_tree import Line
from smallwits.solvers.turns import Turn

MAX_GAMES = 1_000_000
"""The most games played in one seat. All are stored, and a million take about 500 MB."""


class RealGames:
    """Plays the agent in one seat against every sequence of replies, a few games at a time.

    Each new game branches off the earlier ones as near the opening as possible, so that a small
    sample is varied.
    """

    def __init__(self, new_copy: Callable[[], Copy], opening: Turn, sign: int) -> None:
        self.new_copy, self.opening, self.sign = new_copy, opening, sign
        self.answers: dict[Line, tuple[Turn, Chances]] = {}
        """By the moves so far: the position with the agent to move, and its first answer there."""
        self.results: dict[Line, int] = {}
        """The agent's result in each whole game: +1, 0 or -1."""
        self.worst = 1
        self.varies = False
        """Whether the agent used an RNG, or answered the same moves in two ways."""
        self.guide: Solver | None = None
        """If set, the opponent tries this solver's best replies first."""
        self.deadline = inf
        self._played, self._sampled, self._seconds = 0, 0, 0.0
        self.estimate = 0.0
        """An estimate of the total number of games, from the sampled ones (Knuth, 1975)."""
        self._unplayed: list[tuple[int, float, Line]] = [(0, 0.0, ())]
        """A heap of the branches not yet played, as (depth, random tie-break, moves)."""
        self._random = random.Random(0)

    @property
    def is_complete(self) -> bool:
        return not self._unplayed

    @property
    def pace(self) -> float:
        """The mean seconds per game, including the start of a new copy."""
        return self._seconds / self._played

    def sample(self, games: int, seconds: float, target: int = -1) -> None:
        """Plays new games, until either limit is reached or the agent gets less than `target`."""
        for line in islice(self._within(seconds, self._new_lines(target)), games):
            ways = min(self._play(line)[1], MAX_GAMES**2)
            self._sampled += 1
            self.estimate += (ways - self.estimate) / self._sampled

    def finish(self, seconds: float, target: int = -1) -> None:
        """Plays all the remaining games, but stops as soon as they clearly need more time."""
        end = monotonic() + seconds
        for line in self._within(seconds, self._new_lines(target)):
            self._play(line)
            left = len(self._unplayed)
            is_too_large = max(self.estimate, len(self.results) + left) > MAX_GAMES
            if self.varies or is_too_large or monotonic() + left * self.pace > end:
                break

    def ask_every_history(self, seconds: float) -> None:
        """A faster `finish` for `History.ANY_ORDER`: one copy, and no replay of shared openings."""
        with self._watched_copy() as copy:
            for line in self._within(seconds, self._new_lines(-1)):
                self._play_on(copy, self.opening.along(line)[-1], line, ())
                if max(self.estimate, len(self.results) + len(self._unplayed)) > MAX_GAMES:
                    break

    def repeat(self, moves: int, seconds: float) -> None:
        """Replays known games until the agent has made about `moves` moves, to see if it varies."""
        lines = self._random.sample([*self.results], min(moves, len(self.results)))
        games = moves * 2 // max(map(len, lines))
        for line in islice(self._within(seconds, cycle(lines)), games):
            if not self.replays(line) or self.varies:
                break

    def replays(self, line: Line) -> bool:
        """Whether a new copy repeats the agent's moves in the game `line`, if its opponent does."""
        return self._play(line)[0] == line

    def short_of(self, target: int) -> list[Line]:
        """The games played so far in which the agent got less than `target`, or forfeited."""
        return [line for line, result in self.results.items() if result < target or FORFEIT in line]

    def _new_lines(self, target: int) -> Iterator[Line]:
        while self._unplayed and self.worst >= target:
            yield heapq.heappop(self._unplayed)[-1]

    def _within(self, seconds: float, lines: Iterator[Line]) -> Iterator[Line]:
        """Yields move sequences from `lines` until the time is up, and always at least one.

        It checks the time before it takes the next, since taking one removes it from the heap.
        """
        end = min(monotonic() + seconds, self.deadline)
        with counting(f"Playing it as {seat_name(self.sign)}", unit="games") as add:
            for line in lines:
                yield line
                add(1)
                if monotonic() > end:
                    break

    @contextmanager
    def _watched_copy(self) -> Iterator[Copy]:
        """A new copy, with its `Guard` entered. Sets `varies` if it uses a global or passed RNG."""
        copy = self.new_copy()  # Random numbers drawn while loading do not count.
        before = random_state(copy.generator)
        with closing(copy), copy.guard:
            yield copy
        self.varies |= random_state(copy.generator) != before

    def _play(self, start: Line) -> tuple[Line, int]:
        """Plays one game, following the moves `start` while the agent agrees, then new moves."""
        started = monotonic()
        with self._watched_copy() as copy:
            played = self._play_on(copy, self.opening, (), start)
        self._played, self._seconds = self._played + 1, self._seconds + monotonic() - started
        return played

    def _play_on(self, copy: Copy, turn: Turn, line: Line, start: Line) -> tuple[Line, int]:
        """Finishes a game. Gives its moves, and the product of its branching factors."""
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
        chances = copy.reply(turn.question, line)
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
    """Whether two answers are equal up to rounding, which in a network can depend on batch size."""
    return one == other or (
        one.keys() == other.keys() and all(abs(one[m] - other[m]) < TOLERANCE for m in one)
    )
