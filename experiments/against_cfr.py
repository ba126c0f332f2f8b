"""python -m experiments.against_cfr RUNS FOLDER: each learner's curve beside CFR's, by seconds.

`report` cannot draw these together, since CFR counts epochs and the others count games.
"""

from collections import defaultdict
from math import inf
from pathlib import Path
from statistics import fmean
from sys import argv

from matplotlib import rc_context
from matplotlib.figure import Figure

from experiments.cells import markdown, mean_cell
from smallwits.core.run_files import RESULT
from smallwits.reporting.plots import COLOURS, STYLE
from smallwits.training.history import SECONDS
from smallwits.training.run import Run

TITLES = {"leduc": "Leduc", "phantom": "Phantom tic-tac-toe"}
"""By the folder of each game's runs."""
LEARNERS = "mirror_descent", "ppo", "reinforce", "dqn", "q_learning", "sarsa", "cfr"


def by_learner(folder: Path) -> dict[str, list[Run]]:
    found = defaultdict(list)
    for run in (Run(path.parent) for path in sorted(folder.rglob(RESULT))):
        found[run.read_config().choices["learner"]].append(run)
    return {name: found[name] for name in LEARNERS if name in found}


def row(title: str, learner: str, runs: list[Run]) -> list[str]:
    results, unit = [run.result for run in runs], "epochs" if learner == "cfr" else "games"
    halves = [result["audit/nash_conv"] / 2 for result in results]
    figure = mean_cell(halves, 3, (0, inf)) if runs[1:] else f"{halves[0]:.2g}"
    seconds = fmean(result[SECONDS] for result in results)
    budget = f"{results[0][f'train/{unit}']:,} {unit}"
    return [
        title,
        f"`{learner}`",
        figure,
        str(len(runs)),
        budget,
        f"{seconds:,.0f}" if seconds > 1 else f"{seconds:.2f}",
    ]


def main(runs: str, folder: str) -> None:
    games = {title: by_learner(Path(runs, name)) for name, title in TITLES.items()}
    rows = [["Game", "Learner", "Exploitability (95% interval)", "Runs", "Budget", "Seconds"]]
    rows += [row(title, *learner) for title, game in games.items() for learner in game.items()]
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "learners.md").write_text(markdown(rows), encoding="utf-8")
    with rc_context(STYLE | {"text.parse_math": True}):
        figure = Figure(figsize=(10, 4), layout="constrained")
        for axes, (title, game) in zip(figure.subplots(1, len(games)), games.items(), strict=True):
            for learner, found in game.items():
                for number, history in enumerate(run.history for run in found):
                    seconds = dict(zip(*history[SECONDS], strict=True))
                    points = zip(*history["audit/nash_conv"], strict=True)
                    axes.loglog(
                        *zip(
                            *((seconds[step], it / 2) for step, it in points if step), strict=True
                        ),
                        color=COLOURS[LEARNERS.index(learner)],
                        linewidth=1,
                        label=None if number else learner,
                    )
            axes.set(
                title=title, xlabel="Seconds of training", ylabel="Exploitability (NashConv / 2)"
            )
            axes.legend(loc="lower right")
        figure.savefig(Path(folder, "curves.png"))


if __name__ == "__main__":
    main(*argv[1:])
