"""python -m experiments.league SEEDS FOLDER: every learner in every game, with equal CPU time.

The trainer's budget is counted in games and not seconds, so this script steps the learners itself.
"""

import sys
import time
from itertools import product
from pathlib import Path
from typing import NamedTuple

import torch
from joblib import Memory, Parallel, delayed
from matplotlib import rc_context
from matplotlib.figure import Figure

import smallwits
from experiments.cells import markdown, mean_cell
from smallwits.data.move_labels import sampled_moves
from smallwits.reporting.plots import COLOURS, STYLE
from smallwits.reporting.spread import mean_within
from smallwits.solvers.size import Size
from smallwits.solvers.tables import table_of
from smallwits.training.job import learner_for

SMALL, LARGE = 4.0, 15.0
GAMES = {
    "Tic-tac-toe": (SMALL, "game=tictactoe"),
    "Hexapawn": (SMALL, "game=hexapawn"),
    "Hex 3x3": (SMALL, "game=hex"),
    "Dots and boxes 2x2": (SMALL, "game=dots_and_boxes"),
    "Connect Four 5x4": (LARGE, "game=connect4 game.columns=5 game.rows=4"),
    "4,4,4": (LARGE, "game=mnk game.rows=4 game.columns=4 game.k=4"),
}
"""For each game: the seconds of CPU that a run gets, and the overrides that select the game."""
RATES = "optimizer.lr", ("3e-4", "1e-3", "3e-3")
FAST_RATES = RATES[0], ("1e-3", "3e-3", "1e-2")
STEPS = "learner.step_size", ("0.1", "0.5", "1")
LEARNERS = {
    "matchboxes": ("model=matchbox", "model.beads", ("1", "3", "10")),
    "q_learning": ("learner=q_learning", *STEPS),
    "sarsa": ("learner=sarsa", *STEPS),
    "online_td": ("learner=online_td encoding=onehot", *RATES),
    "monte_carlo": ("learner=monte_carlo encoding=onehot", *RATES),
    "dqn": ("learner=dqn encoding=onehot", *FAST_RATES),
    "ppo": ("learner=ppo encoding=onehot", *FAST_RATES),
    "reinforce": ("learner=reinforce encoding=onehot", *FAST_RATES),
    "alphazero": (
        "model=policy_value_net model.width=64 learner.parallel_games=50 player.simulations=0"
        " encoding=onehot",
        *FAST_RATES,
    ),
}
"""For each learner: the overrides that select it, the key to tune, and the values to try."""
TUNING_SEED, SAMPLE, GAMES_PER_STEP = 100, 20_000, 5000
PERCENT = 0, 100


class Result(NamedTuple):
    mistakes: float
    """The percentage of positions in which the agent's best move is a mistake."""
    optimal: bool
    """Whether the agent's best moves are optimal. Matchboxes also sample moves that may lose."""
    seconds: float
    games: int


def run(keys: str, seconds: float, seed: int) -> Result:
    torch.set_num_threads(1)
    learner = learner_for(*keys.split(), f"seed={seed}")
    learner.step(GAMES_PER_STEP)  # Not timed, since it may compile.
    started = time.process_time()
    while (spent := time.process_time() - started) < seconds:
        learner.step(GAMES_PER_STEP)
    agent, games = learner.agent(), learner.progress
    if (table := table_of(agent.game)).size is Size.SMALL:
        audit = smallwits.audit(agent, best_move=True)
        return Result(100 * audit.mistakes / audit.positions, audit.optimal, spent, games)
    states = sampled_moves(table, SAMPLE).states
    wrong = (agent.best_moves(states) & ~table.optimal(states)).any(1)
    proofs = (smallwits.prove(agent, seat) for seat in "xo")
    optimal = all(proof.result in ("proved", "lost_by_force") for proof in proofs)
    return Result(100 * wrong.float().mean().item(), optimal, spent, games)


def main(seeds: str, folder: str) -> None:
    kept = Memory("outputs/studies/league", verbose=0).cache(run)
    pairs = [
        (game, name)
        for game, name in product(GAMES, LEARNERS)
        if name != "matchboxes" or GAMES[game][0] == SMALL
    ]

    def results(jobs: list[tuple[str, str, str, int]]) -> dict[tuple[str, str, str, int], Result]:
        calls = (
            delayed(kept)(
                "{} {} {}={}".format(GAMES[g][1], *LEARNERS[n][:2], value), GAMES[g][0], seed
            )
            for g, n, value, seed in jobs
        )
        return dict(zip(jobs, Parallel(-1)(calls), strict=True))

    tried = results(
        [(*pair, value, TUNING_SEED) for pair in pairs for value in LEARNERS[pair[1]][2]]
    )
    best = {
        pair: min(
            (job for job in tried if job[:2] == pair),
            key=lambda job: (not tried[job].optimal, tried[job].mistakes),
        )[2]
        for pair in pairs
    }
    final = results([(*pair, best[pair], seed) for pair in pairs for seed in range(int(seeds))])
    runs = {pair: [result for job, result in final.items() if job[:2] == pair] for pair in pairs}

    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "league.md").write_text(_table(runs), encoding="utf-8")
    rows = (
        f'"{g}",{n},{value},{seed},{r.mistakes:.4f},{int(r.optimal)},{r.seconds:.1f},{r.games}\n'
        for (g, n, value, seed), r in (tried | final).items()
    )
    Path(folder, "league.csv").write_text(
        "game,learner,value,seed,mistakes,optimal,seconds,games\n" + "".join(rows), encoding="utf-8"
    )
    _plot(runs, Path(folder, "league.png"))


def _mistakes(results: list[Result]) -> list[float]:
    return [result.mistakes for result in results]


def _table(runs: dict[tuple[str, str], list[Result]]) -> str:
    def cell(results: list[Result]) -> str:
        optimal = f"{sum(result.optimal for result in results)} of {len(results)}"
        return f"{mean_cell(_mistakes(results), 1, PERCENT)}; {optimal}"

    body = [
        [name, *(cell(runs[g, name]) if (g, name) in runs else "too large" for g in GAMES)]
        for name in LEARNERS
    ]
    caption = (
        "Percent of positions with a mistake (95% interval); seeds whose best moves end optimal."
        " Matchboxes also draw other moves, which this does not judge."
    )
    return f"{caption}\n\n{markdown([['learner', *GAMES], *body])}"


def _plot(runs: dict[tuple[str, str], list[Result]], path: Path) -> None:
    with rc_context(STYLE):
        figure = Figure(figsize=(11, 3.4), layout="constrained")
        panels = figure.subplots(1, len(GAMES), sharey=True, squeeze=False)[0]
        for axes, (game, (seconds, _)) in zip(panels, GAMES.items(), strict=True):
            for row, name in enumerate(LEARNERS):
                if results := runs.get((game, name)):
                    mean, low, high = mean_within(_mistakes(results), *PERCENT)
                    fill = COLOURS[0] if all(r.optimal for r in results) else "white"
                    axes.plot([low, high], [row, row], color=COLOURS[0])
                    axes.plot(mean, row, "o", color=COLOURS[0], markerfacecolor=fill, clip_on=False)
            axes.set_title(f"{game}, {seconds:g} s", fontsize=9)
            axes.set_xlim(left=0)
        panels[0].set_yticks(range(len(LEARNERS)), LEARNERS)
        panels[0].invert_yaxis()
        figure.supxlabel(
            "Percent of positions with a mistake."
            " A filled dot: the best moves end optimal in every seed.",
            fontsize=9,
        )
        figure.savefig(path)


if __name__ == "__main__":
    # Import it by name, since joblib cannot pickle or cache functions of __main__.
    from experiments import league

    league.main(*sys.argv[1:])
