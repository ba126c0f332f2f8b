"""python -m experiments.versus_random SEEDS FOLDER: is never losing to a random player enough?

Each learner trains against a random player in tic-tac-toe until it loses none of 1,000 test games.
The audit then finds out whether it can still be beaten.
"""

import sys
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from joblib import Memory, Parallel, delayed

import smallwits
from experiments.cells import markdown, mean_cell
from smallwits.evaluation.intervals import wilson
from smallwits.training.job import learner_for

LEARNERS = "q_learning", "dqn", "ppo"
AS_IN_A_COURSE = "learner.opponent=random", "learner.opening_moves=0", "learner.parallel_games=500"
TEST_EVERY, TEST_GAMES, MOST_GAMES = 1000, 1000, 200_000


class Passed(NamedTuple):
    games: int
    loss_to_random: float
    beatable: bool


def train_until_it_passes(name: str, seed: int) -> Passed | None:
    torch.set_num_threads(1)
    learner = learner_for(f"learner={name}", *AS_IN_A_COURSE, f"seed={seed}")
    opponent = smallwits.load_agent("random")
    while learner.progress < MOST_GAMES:
        learner.step(TEST_EVERY)
        if learner.progress % TEST_EVERY == 0:
            test = smallwits.match(learner.agent(), opponent, TEST_GAMES, learner.progress + seed)
            if not test.metrics()["match/loss_rate"]:
                audit = smallwits.audit(learner.agent())
                loss = fmean(seat.versus_random.loss for seat in audit.seats.values())
                return Passed(learner.progress, loss, not audit.unbeatable)
    return None


def row(name: str, seeds: int) -> list[str]:
    kept = Memory("outputs/studies/versus_random", verbose=0).cache(train_until_it_passes)
    runs = [run for run in Parallel(-1)(delayed(kept)(name, seed) for seed in range(seeds)) if run]
    if len(runs) < 2:
        return [name, f"{len(runs)} of {seeds}", "", "", ""]
    beatable = sum(run.beatable for run in runs)
    _, low, high = wilson(beatable, len(runs))
    return [
        name,
        f"{len(runs)} of {seeds}",
        mean_cell([run.games for run in runs], 0, (0, MOST_GAMES)),
        mean_cell([100 * run.loss_to_random for run in runs], 2, (0, 100), "%"),
        f"{beatable} of {len(runs)} ({low:.0%} to {high:.0%})",
    ]


def main(seeds: str, folder: str) -> None:
    head = ["learner", "passed", "after games", "exact chance of losing to random", "can be beaten"]
    rows = [head, *(row(name, int(seeds)) for name in LEARNERS)]
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "versus_random.md").write_text(markdown(rows), encoding="utf-8")


if __name__ == "__main__":
    from experiments import versus_random  # joblib cannot cache functions of __main__.

    versus_random.main(*sys.argv[1:])
