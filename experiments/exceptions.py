"""python -m experiments.exceptions ROUNDS FOLDER: how the solver's teaching removes mistakes.

It trains connect4_proved again, and after each round counts the exceptions at each move number.
"""

import csv
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from smallwits.learners.correction import Correction
from smallwits.learners.correction.walk import sizes
from smallwits.reporting.plots import COLOURS, STYLE
from smallwits.training.job import learner_for

RECIPE = ("experiment=connect4_proved",)


class Count(NamedTuple):
    round: int
    moves_made: int
    positions: int
    exceptions: int


def counts(learner: Correction, done: int) -> Iterator[Count]:
    walk = learner.walks[0]
    for made, level in enumerate(zip(sizes(walk.lessons), sizes(walk.exceptions), strict=True)):
        if any(level):
            yield Count(done, made, *level)


def write(rows: list[Count], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "exceptions.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Count._fields, *rows])
    rounds = [list(group) for _, group in groupby(rows, key=lambda row: row.round)]
    with rc_context(STYLE):
        figure = Figure(figsize=(9, 4.2), layout="constrained")
        axes = figure.subplots()
        _, made, positions, _ = zip(*rounds[-1], strict=True)
        label = f"all {sum(positions):,} positions"
        axes.fill_between(made, positions, color="0.9", label=label)
        for counted, colour in zip(rounds, COLOURS, strict=False):
            (done, *_), made, _, exceptions = zip(*counted, strict=True)
            label = f"{f'round {done}' if done else 'self-play'}: {sum(exceptions):,}"
            axes.plot(made, exceptions, "o-", color=colour, label=label, ms=3, clip_on=False)
        axes.set_yscale("symlog", linthresh=1)
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.set(xlabel="moves made", ylabel="exceptions (logarithmic)", ylim=(0, None))
        axes.set_title("Where X would need a stored move", loc="left")
        figure.legend(loc="outside right upper", frameon=False)
        figure.savefig(folder / "exceptions.png")


def main(rounds: str, folder: str) -> None:
    learner = learner_for(*RECIPE)
    while learner.progress < learner.self_play_epochs:
        learner.step(1)
    learner.walk(learner.quick_moves)
    rows = list(counts(learner, 0))
    while rows[-1].round < int(rounds) and not learner.has_finished():
        learner.step(1)
        rows += counts(learner, rows[-1].round + 1)
    write(rows, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
