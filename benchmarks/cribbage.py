"""Cribbage matches, beside OpenSpiel's C++ random bots."""

import os
from collections.abc import Iterator
from functools import partial

import numba
import pyspiel

import smallwits
from benchmarks.measure import Comparison, advance, rate
from smallwits.cribbage import Policy, match
from smallwits.training.job import learner_for


def openspiel_games(games: int) -> None:
    game = pyspiel.load_game("cribbage")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)


def against_greedy(agent: Policy, games: int, threads: int = 1) -> float:
    usual, numba.config.NUMBA_NUM_THREADS = numba.config.NUMBA_NUM_THREADS, threads
    try:
        return rate(partial(match, agent, smallwits.load_agent("greedy")), games)
    finally:
        numba.config.NUMBA_NUM_THREADS = usual


def comparisons() -> Iterator[Comparison]:
    peer = "OpenSpiel's random bots", rate(openspiel_games, 3000), "games/s"
    greedy = smallwits.load_agent("greedy")
    one_core = against_greedy(greedy, 200_000)
    yield Comparison("Cribbage, Greedy against Greedy", one_core, *peer)
    learner = learner_for("game=cribbage", "data.rows=100000")
    advance(learner, 3)
    yield Comparison(
        "The regressor's agent against Greedy", against_greedy(learner.agent(), 20_000), *peer
    )
    expert = against_greedy(smallwits.load_agent("expert_vs_greedy"), 1000)
    yield Comparison("`expert_vs_greedy` against Greedy", expert, *peer)
    if (os.cpu_count() or 1) > 1:
        two_cores = against_greedy(greedy, 200_000, threads=2)
        yield Comparison(
            "Greedy against Greedy, two cores", two_cores, "one core", one_core, "games/s"
        )
