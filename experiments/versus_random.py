"""python -m experiments.versus_random SEEDS FOLDER: it no longer loses to a random player. So what?

Each learner trains against one in tic-tac-toe, and stops when it loses none of 1,000 test games.
"""

import sys
from pathlib import Path

import torch

import smallwits
from smallwits.evaluation.intervals import mean_interval, wilson
from smallwits.training.job import learner_for

LEARNERS = "q_learning", "dqn", "ppo"
AS_IN_A_COURSE = "learner.opponent=random", "learner.opening_moves=0", "learner.parallel_games=500"
TEST_EVERY, TEST_GAMES, MOST_GAMES = 1000, 1000, 200_000


def passing_agent(name: str, seed: int) -> smallwits.Agent | None:
    learner = learner_for(f"learner={name}", *AS_IN_A_COURSE, f"seed={seed}")
    opponent = smallwits.load_agent("random")
    while learner.progress < MOST_GAMES:
        learner.step(TEST_EVERY)
        if learner.progress % TEST_EVERY == 0:
            test = smallwits.match(learner.agent(), opponent, TEST_GAMES, learner.progress + seed)
            if not test.metrics()["match/loss_rate"]:
                return learner.agent()
    return None


def row(name: str, seeds: int) -> list[str]:
    audits = [
        smallwits.audit(agent) for seed in range(seeds) if (agent := passing_agent(name, seed))
    ]
    if len(audits) < 2:
        return [name, f"{len(audits)} of {seeds}", "", ""]
    beatable = sum(not audit.unbeatable for audit in audits)
    _, low, high = wilson(beatable, len(audits))
    losses = [sum(seat.versus_random.loss for seat in audit.seats.values()) / 2 for audit in audits]
    return [
        name,
        f"{len(audits)} of {seeds}",
        str(mean_interval(losses).within(0, 1)),
        f"{beatable} of {len(audits)} ({low:.0%} to {high:.0%})",
    ]


def main(seeds: str, folder: str) -> None:
    torch.set_num_threads(1)
    head = ["learner", "passed the test", "its exact chance of losing to random", "can be beaten"]
    rows = [head, ["---"] * len(head), *(row(name, int(seeds)) for name in LEARNERS)]
    Path(folder).mkdir(parents=True, exist_ok=True)
    text = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    Path(folder, "versus_random.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
