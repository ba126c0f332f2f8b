"""Times cribbage matches against OpenSpiel's C++ random bots, and on one core against two."""

import os
from collections.abc import Iterator
from functools import partial

import numba
import pyspiel

import smallwits
from benchmarks.measure import Comparison, rate
from smallwits.cribbage import Cribbage, Policy, match


def openspiel_games(games: int) -> None:
    game = pyspiel.load_game("cribbage")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)


def games_a_second(agent: Policy, opponent: Policy, games: int, threads: int = 1) -> float:
    usual, numba.config.NUMBA_NUM_THREADS = numba.config.NUMBA_NUM_THREADS, threads
    try:
        return rate(partial(match, agent, opponent), games)
    finally:
        numba.config.NUMBA_NUM_THREADS = usual


def comparisons() -> Iterator[Comparison]:
    random, greedy = (smallwits.load_agent(name, Cribbage()) for name in ("random", "greedy"))
    ours, theirs = games_a_second(random, random, 100_000), rate(openspiel_games, 3000)
    yield Comparison("Random cribbage", ours, "OpenSpiel's random bots", theirs, "games/s")
    if (os.cpu_count() or 1) > 1:
        one, two = (games_a_second(greedy, greedy, 100_000, threads) for threads in (1, 2))
        yield Comparison("Greedy against Greedy, two cores", two, "one core", one, "games/s")
