"""python -m experiments.forgetting PUBLISHED DEFAULT FOLDER: what each recipe unlearns, and where.

The first two name sweeps that kept their snapshots.
"""

import sys
from collections import Counter
from itertools import pairwise
from math import inf
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

import smallwits
from experiments.cells import markdown, mean_cell
from smallwits.evaluation.diagnosis import COSTS, KINDS
from smallwits.reporting.plots import COLOURS, STYLE
from smallwits.reporting.spread import mean_within
from smallwits.training.run import Run

LEARNING_SHARE = 0.2
"""The table leaves out this much of the start of each run, in which the agent first learns."""
MOVES = range(1, 9)
ROWS = (
    "mistakes",
    "fixed",
    "newly wrong",
    "as X",
    "as O",
    *COSTS[:-1],
    *KINDS[:-1],
    "reachable",
    *(f"at move {number}" for number in MOVES),
)


class Seed(NamedTuple):
    run: Run
    per_audit: dict[str, float]
    """The mean of each of ROWS. Those after "newly wrong" break it down."""
    ever_lost: int
    """The positions that it had right at one audit and wrong at the next, at least once."""


def follow(run: Run) -> Seed:
    steps = run.snapshot_steps()
    steps = steps[int(LEARNING_SHARE * len(steps)) :]
    audits = (smallwits.audit(smallwits.load_agent(Run(run.folder, step))) for step in steps)
    wrong = [{tuple(it.state[0].tolist()): it for it in a.diagnosis.costliest} for a in audits]
    totals, ever_lost = Counter[str](), set()
    for before, now in pairwise(wrong):
        lost = now.keys() - before.keys()
        totals.update({"mistakes": len(now), "fixed": len(before.keys() - now.keys())})
        for it in map(now.__getitem__, lost):
            where = f"as {it.seat}", f"at move {it.move_number}", it.cost, it.kind
            totals.update(["newly wrong", *where, *(["reachable"] if it.reachable else [])])
        ever_lost |= lost
    return Seed(run, {row: totals[row] / (len(steps) - 1) for row in ROWS}, len(ever_lost))


def main(published: str, default: str, folder: str) -> None:
    recipes = {
        name: [follow(Run(file.parent)) for file in sorted(Path(sweep).glob("*/result.json"))]
        for name, sweep in (("published", published), ("default", default))
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "forgetting.md").write_text(_table(recipes), encoding="utf-8")
    _plot(recipes, Path(folder, "forgetting.png"))


def _table(recipes: dict[str, list[Seed]]) -> str:
    def cells(values: list[list[float]]) -> list[str]:
        return [mean_cell(seeds, 1, (0, inf)) for seeds in values]

    rows = [["per audit", *recipes]]
    for number, row in enumerate(ROWS):
        name = f"newly wrong: {row}" if number > ROWS.index("newly wrong") else row
        rows.append([name, *cells([[s.per_audit[row] for s in it] for it in recipes.values()])])
    ever = cells([[seed.ever_lost for seed in seeds] for seeds in recipes.values()])
    rows.append(["positions ever lost, in all", *ever])
    caption = "Positions, as means over seeds with 95% intervals, in the last four fifths of a run."
    return f"{caption}\n\n{markdown(rows)}"


def _plot(recipes: dict[str, list[Seed]], path: Path) -> None:
    with rc_context(STYLE):
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        through, by_move = figure.subplots(1, 2)
        for side, colour, (name, seeds) in zip((-1, 1), COLOURS, recipes.items(), strict=False):
            for tag, dashes in (("mistakes", "-"), ("newly_wrong", ":")):
                curves = [seed.run.history[f"audit/{tag}"] for seed in seeds]
                means = [*map(fmean, zip(*(curve.values for curve in curves), strict=True))]
                label = f"{name}: {tag.replace('_', ' ')}"
                through.plot(curves[0].steps, means, dashes, color=colour, label=label)
            for move in MOVES:
                values = [seed.per_audit[f"at move {move}"] for seed in seeds]
                mean, low, high = mean_within(values, 0, inf)
                by_move.bar(move + 0.2 * side, mean, 0.4, color=colour)
                by_move.plot([move + 0.2 * side] * 2, [low, high], color="black")
        through.set_yscale("symlog", linthresh=10)
        through.set(xlabel="games", ylabel="positions (logarithmic above 10)", ylim=(-0.5, None))
        through.xaxis.set_major_formatter(EngFormatter(sep=""))
        through.yaxis.set_major_formatter("{x:,.0f}")
        by_move.set(xlabel="move of the game", ylabel="newly wrong at an audit", xticks=MOVES)
        figure.legend(loc="outside lower center", ncols=4, frameon=False)
        figure.savefig(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
