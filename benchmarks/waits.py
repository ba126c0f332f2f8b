"""Prints seconds of CPU, as JSON. It runs on release 1 too, so it uses only what that has."""

import io
import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import torch

import smallwits
from smallwits.learners import Learner
from smallwits.training.run import Run

POSITIONS = "4", "43", "3344", "2256", "4453", "44444", "1234567"
NETWORK = sys.argv[1]


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def trained(*overrides: str) -> Learner[Any]:
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        return smallwits.train(*overrides, folder=folder).learner()


def published_recipe() -> float:
    learner = trained("experiment=published_value_net", "learner.parallel_games=1", "games=10")

    def play() -> None:
        while left := 3010 - learner.progress:
            learner.step(left)

    return cpu_seconds(play)


def default_run() -> float:
    start_up = partial(trained, "games=1")
    start_up()  # The first also imports and compiles.
    return cpu_seconds(trained) - cpu_seconds(start_up)


def one_move() -> float:
    agent = smallwits.load_agent(NETWORK)
    moves = [partial(agent.policy, agent.game.parse(position)) for position in POSITIONS]
    moves[0]()
    return sum(map(cpu_seconds, moves)) / len(moves)


def self_play() -> float:
    # The first step plays the whole round, and learns nothing.
    return cpu_seconds(partial(Run.at(NETWORK).learner().step, 1))


torch.set_num_threads(1)
WAITS = {
    "Published value recipe, 3,000 games one at a time": published_recipe,
    "Default run, after start-up": default_run,
    "One 600-simulation move in Connect Four": one_move,
    "AlphaZero's self-play, 1,000 games of Connect Four": self_play,
}
print(json.dumps({what: measure() for what, measure in WAITS.items()}))
