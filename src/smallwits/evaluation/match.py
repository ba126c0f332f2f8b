"""A match between two agents, who take turns to open."""

from collections import Counter
from dataclasses import dataclass

import torch
from torch import Tensor

from smallwits.agents import Agent
from smallwits.evaluation.evaluator import Report
from smallwits.evaluation.intervals import wilson
from smallwits.games.game import SEATS, State
from smallwits.games.openings import random_openings
from smallwits.seeds import seeded_generator

GAMES_AT_ONCE = 10_000
RESULTS = {"win": 1, "draw": 0, "loss": -1}


@dataclass(frozen=True)
class Match:
    results: dict[str, Counter[int]]
    """By the agent's seat: how many games it won (+1), drew (0) and lost (-1)."""

    def report(self, title: str) -> Report:
        total = sum(self.results.values(), Counter[int]())
        games = total.total()
        net = (total[1] - total[-1]) / games
        stderr = (((total[1] + total[-1]) / games - net**2) / (games - 1)) ** 0.5
        metrics = {
            "match/games": games,
            "match/net": net,
            "match/stderr": stderr,
            "match/conf": net - 2 * stderr,
        }
        lines = [f"Match of {title}", f"  {games:,} games, with 95% intervals"]
        for name, result in RESULTS.items():
            share = wilson(total[result], games)
            metrics |= share.metrics(f"match/{name}_rate")
            by_seat = ", ".join(
                f"{seen[result]:,} as {seat}" for seat, seen in self.results.items()
            )
            lines.append(f"  {name:<6}{share!s:<32}{by_seat}")
        lines.append(f"  net   {net:+.4f} a game, standard error {stderr:.4f}")
        return Report(metrics, "\n".join(lines))


def play_match(
    agent: Agent, opponent: Agent, games: int, seed: int, opening_moves: int = 0
) -> Match:
    """Each seat gets the same random openings."""
    generator = seeded_generator(seed, device="cpu")
    results = {name: Counter[int]() for name in SEATS}
    for (name, sign), share in zip(SEATS.items(), (games - games // 2, games // 2), strict=True):
        for start in range(0, share, GAMES_AT_ONCE):
            batch = min(GAMES_AT_ONCE, share - start)
            lengths, dice = (
                torch.full((batch,), opening_moves),
                seeded_generator(seed, start, device="cpu"),
            )
            openings = random_openings(agent.game, lengths, dice)
            outcomes = _play({sign: agent, -sign: opponent}, openings, generator)
            results[name].update((sign * outcomes).long().tolist())
    return Match(results)


def _play(seats: dict[int, Agent], state: State, generator: torch.Generator) -> Tensor:
    game = seats[1].game
    for _ in range(game.max_length):
        for sign, agent in seats.items():
            turn = (game.player(state) == sign) & ~game.finished(state)
            if turn.any():
                state[turn] = game.step(state[turn], agent.draw_moves(state[turn], generator))
    return game.outcome(state)
