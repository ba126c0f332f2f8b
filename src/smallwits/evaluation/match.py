"""A match at a board game. Each opening is played twice, with the seats swapped."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.game import SEATS, State
from smallwits.core.match import Match
from smallwits.core.metrics import Metrics
from smallwits.evaluation.intervals import Estimate, wilson
from smallwits.evaluation.openings import random_openings
from smallwits.seeds import seeded_generator
from smallwits.solvers.survey import looks_too_large
from smallwits.waiting import PATIENCE, counting

GAMES_AT_ONCE = 10_000
FEWEST = 10
VARIED_OPENING = 4
"""Random moves that start a large game. Two agents that search would repeat one game."""
RESULTS = {"win": 1, "draw": 0, "loss": -1}


@dataclass(frozen=True)
class BoardMatch(Match):
    pairs: Counter[tuple[int, ...]]
    """By the agent's results as X and as O: +1, 0 or -1. An odd game out has only the first."""
    opening_moves: int

    @property
    def rounds(self) -> Counter[tuple[int, ...]]:
        if self.pairs.total() > 1:
            return self.pairs
        return Counter((result,) for pair in self.pairs for result in pair)  # One has no error.

    def metrics(self) -> Metrics:
        metrics = super().metrics()
        for name, result in RESULTS.items():
            metrics |= self._share(result).metrics(f"match/{name}_rate")
        return metrics

    def __str__(self) -> str:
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
        return wilson(sum(self._by_seat(result).values()), self.games)


def within_patience(games: int, *sides: BaseAgent) -> int:
    """So many games, or fewer if an agent from outside is slow."""
    # Each makes half the moves, of a game that lasts about half as long as it can.
    seconds = sum(
        side.seconds_per_move() * side.game.max_length / 4
        for side in sides
        if isinstance(side, Agent)
    )
    return games if games * seconds <= PATIENCE else max(FEWEST, 2 * int(PATIENCE / seconds / 2))


def play_match(
    agent: Agent, opponent: Agent, games: int, seed: int, opening_moves: int | None = None
) -> BoardMatch:
    if opening_moves is None:
        opening_moves = VARIED_OPENING if looks_too_large(agent.game) else 0
    generator = seeded_generator(seed, device="cpu")

    def results(sign: int, count: int) -> Iterator[int]:
        for start in range(0, count, GAMES_AT_ONCE):
            lengths = torch.full((min(GAMES_AT_ONCE, (games + 1) // 2 - start),), opening_moves)
            same_for_both = seeded_generator(seed, start, device="cpu")
            openings = random_openings(agent.game, lengths, same_for_both)[: count - start]
            outcomes = play_out({sign: agent, -sign: opponent}, openings, generator)
            yield from (sign * outcomes).long().tolist()

    as_x = array("b", results(SEATS["X"], games - games // 2))
    pairs = Counter[tuple[int, ...]](zip(as_x, results(SEATS["O"], games // 2), strict=False))
    pairs.update((result,) for result in as_x[games // 2 :])
    return BoardMatch(pairs, opening_moves)


def play_out(seats: dict[int, Agent], state: State, generator: torch.Generator) -> Tensor:
    """The outcomes, with each sign played by its agent. It moves `state` on in place."""
    game = seats[1].game
    with counting("Playing") as add:
        for _ in range(game.max_length):
            for sign, agent in seats.items():
                turn = (game.player(state) == sign) & ~game.finished(state)
                if turn.any():
                    state[turn] = game.step(state[turn], agent.draw_moves(state[turn], generator))
                    add(int(turn.sum()))
            if game.finished(state).all():
                break
    return game.outcome(state)
