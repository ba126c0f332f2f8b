"""python -m experiments.paired_gains SWEEP FILE: what each agent adds to the one before it.

With the same seed every agent gets the same deals, so the differences are paired by seed.
"""

import sys
from itertools import pairwise
from pathlib import Path

from experiments.cells import markdown, mean_cell
from smallwits.reporting.collect import collect
from smallwits.reporting.summary import group_runs


def main(sweep: str, file: str) -> None:
    groups = group_runs(collect([Path(sweep)], needs_history=False)[0])
    rows = [["setting", "adds to match/net, with its 95% interval"]]
    for before, after in pairwise(groups):
        net = {run.seed: run.metrics["match/net"] for run in before.runs}
        gains = [run.metrics["match/net"] - net[run.seed] for run in after.runs]
        rows.append([after.label, mean_cell(gains, 3)])
    Path(file).write_text(markdown(rows), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
