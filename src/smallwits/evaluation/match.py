"""A match at a board game. Each opening is played twice, with the seats swapped."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.game import SEATS, results
from smallwits.core.match import Match
from smallwits.core.metrics import Metrics
from smallwits.evaluation.intervals import Estimate, wilson
from smallwits.evaluation.openings import random_openings
from smallwits.evaluation.player import Player
from smallwits.outside.agent import OutsideAgent
from smallwits.outside.examined import examined
from smallwits.runtime.progress import TIME_BUDGET_SECONDS, counting
from smallwits.runtime.seeds import seeded_generator
from smallwits.solvers import limits
from smallwits.solvers.game_tree import Line
from smallwits.solvers.size import Size, size_of
from smallwits.solvers.turns import Turn

GAMES_AT_ONCE = 10_000
FEWEST_GAMES = 10
"""A match is shortened for a slow agent, but never below this many games."""
VARIED_OPENING = 4
"""How many random moves start each game on a large board, so that the games differ."""
RESULTS = {"win": 1, "draw": 0, "loss": -1}


@dataclass(frozen=True)
class BoardMatch(Match):
    pairs: Counter[tuple[int, ...]]
    """Counts game pairs by the agent's results as X and as O: {(1, -1): 3} is 3 win-loss pairs.

    If the number of games is odd, the last has only X's result, as in (1,).
    """
    opening_moves: int
    is_repetition: bool
    """Whether each seat played one game over and over, so that there are really only two."""

    @property
    def rounds(self) -> Counter[tuple[int, ...]]:
        if self.pairs.total() > 1:
            return self.pairs
        # One pair of games gives no standard error, so count each game as its own sample.
        return Counter((result,) for pair in self.pairs for result in pair)

    def metrics(self) -> Metrics:
        metrics = super().metrics()
        for name, result in RESULTS.items():
            metrics |= self._share(result).metrics(f"match/{name}_rate")
        return metrics | ({"match/distinct_games": len(SEATS)} if self.is_repetition else {})

    def __str__(self) -> str:
        if self.is_repetition:
            names = {result: name for name, result in RESULTS.items()}
            as_x, as_o = (names[result] for result in max(self.pairs, key=len))
            return (
                f"  The {self.games:,} games were the same two over and over:"
                f" a {as_x} as X, and a {as_o} as O.\n"
                "  To vary them, give opening_moves, as in opening_moves=2."
            )
        lines = [f"  {self.games:,} games, with 95% intervals"]
        for name, result in RESULTS.items():
            by_seat = ", ".join(f"{n:,} as {seat}" for seat, n in self._by_seat(result).items())
            lines.append(f"  {name:<6}{self._share(result)!s:<32}{by_seat}")
        lines.append(f"  net   {self.net:+.4f} a game, standard error {self.stderr:.4f}")
        return "\n".join(lines)

    def _by_seat(self, result: int) -> dict[str, int]:
        counts = dict.fromkeys(SEATS, 0)
        for pair, count in self.pairs.items():
            for seat, got in zip(SEATS, pair, strict=False):
                counts[seat] += count if got == result else 0
        return counts

    def _share(self, result: int) -> Estimate:
        count = sum(self._by_seat(result).values())
        if not self.is_repetition:
            return wilson(count, self.games)
        pair = max(self.pairs, key=len)
        return wilson(pair.count(result), len(pair))._replace(value=count / self.games)


def within_time_budget(games: int, *sides: BaseAgent) -> int:
    """`games`, reduced to about a minute's worth if a user's agent is slow."""
    # Each side makes half the moves, and a typical game lasts about half of max_length.
    seconds = sum(
        side.seconds_per_move() * side.game.max_length / 4
        for side in sides
        if isinstance(side, Agent)
    )
    if games * seconds <= TIME_BUDGET_SECONDS:
        return games
    return max(FEWEST_GAMES, 2 * int(TIME_BUDGET_SECONDS / seconds / 2))


def play_match(
    agent: Agent, opponent: Agent, games: int, seed: int, opening_moves: int | None = None
) -> BoardMatch:
    if opening_moves is None:
        opening_moves = VARIED_OPENING if size_of(agent.game) is Size.TOO_LARGE else 0
    agent, opponent = examined(agent), examined(opponent)
    generator, seen = seeded_generator(seed, device="cpu"), set[tuple[int, Line]]()

    def outcomes(sign: int, count: int) -> Iterator[int]:
        for start in range(0, count, GAMES_AT_ONCE):
            lengths = torch.full((min(GAMES_AT_ONCE, (games + 1) // 2 - start),), opening_moves)
            same_for_both = seeded_generator(seed, start, device="cpu")
            openings = random_openings(agent.game, lengths, same_for_both).moves[: count - start]
            got, lines = play_out({sign: agent, -sign: opponent}, openings, generator)
            if len(seen) <= len(SEATS):
                seen.update((sign, line) for line in lines)
            yield from (sign * outcome for outcome in got)

    as_x = array("b", outcomes(SEATS["X"], games - games // 2))
    pairs = Counter[tuple[int, ...]](zip(as_x, outcomes(SEATS["O"], games // 2), strict=False))
    pairs.update((result,) for result in as_x[games // 2 :])
    return BoardMatch(pairs, opening_moves, is_repetition=len(seen) == len(SEATS) < games)


def play_out(
    seats: dict[int, Agent], openings: Tensor, generator: torch.Generator, start: Turn | None = None
) -> tuple[list[int], Iterable[Line]]:
    """Plays a game from each row of `Openings.moves`. Gives X's results and each game's moves.

    `seats` maps +1 (X) and -1 (O) to agents. The games are played as one batch, unless an agent
    must be restarted for each game. Then a `start` that is passed again saves running the rules.
    """
    if any(isinstance(a, OutsideAgent) and a.needs_new_copies() for a in seats.values()):
        return _one_by_one(seats, openings, generator, start or Turn.opening(seats[1].game))
    return _side_by_side(seats, openings, generator)


def _side_by_side(
    seats: dict[int, Agent], openings: Tensor, generator: torch.Generator
) -> tuple[list[int], Iterable[Line]]:
    game, moves = seats[1].game, list[Tensor]()
    state, unknown = game.initial(len(openings), "cpu"), torch.full((len(openings),), -1)
    with counting("Playing") as add:
        while (going := ~game.finished(state)).any():
            if len(moves) == game.max_length:
                raise limits.endless(game)
            move = (openings[:, len(moves)] if len(moves) < openings.shape[1] else unknown).clone()
            for sign, agent in seats.items():
                if (asked := going & (move < 0) & (game.player(state) == sign)).any():
                    move[asked] = agent.draw_moves(state[asked], generator)
                    add(int(asked.sum()))
            state[going] = game.step(state[going], move[going])
            moves.append(move)
    return results(game, state).long().tolist(), _lines(torch.stack(moves, 1))


def _one_by_one(
    seats: dict[int, Agent], openings: Tensor, generator: torch.Generator, start: Turn
) -> tuple[list[int], Iterable[Line]]:
    game, outcomes, lines = seats[1].game, [], []
    players = {sign: Player(it, generator) for sign, it in seats.items()}
    with counting("Playing", len(openings), "games") as add:
        for line in _lines(openings):
            turn = start.along(line)[-1]
            while turn.moves:
                if len(line) == game.max_length:
                    raise limits.endless(game)
                move = players[turn.player].move(turn, line)
                turn, line = turn.after(move), (*line, move)
            for player in players.values():
                player.end_game()
            outcomes.append(turn.outcome)
            lines.append(line)
            add(1)
    return outcomes, lines


def _lines(moves: Tensor) -> Iterator[Line]:
    return (tuple(move for move in row if move >= 0) for row in moves.tolist())
