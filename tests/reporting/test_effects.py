"""Main effects in made-up grids, against least squares and sums done by hand."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from smallwits.reporting.collect import FinishedRun
from smallwits.reporting.effects import main_effects
from smallwits.reporting.summary import group_runs

MISTAKES = "audit/mistakes"


def grid(values):
    """`values` is [levels of a, levels of b, seeds]."""
    return [
        FinishedRun(Path(), seed, {"a": str(a), "b": str(b)}, {MISTAKES: float(value)}, {}, {})
        for (a, b, seed), value in np.ndenumerate(values)
    ]


def effects(runs, tag=MISTAKES):
    return {(it.factor, it.level): it.difference for it in main_effects(group_runs(runs), [tag])}


def test_effects_are_each_seeds_least_squares_fit_with_a_bonferroni_interval():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3, 2, 6)) + 100 * np.arange(6)
    values[2] -= 9
    design = [[1, a == 1, a == 2, b == 1] for a in range(3) for b in range(2)]
    _, *fits = np.linalg.lstsq(np.array(design, float), values.reshape(6, 6))[0]
    found = effects(grid(values))
    assert list(found) == [("a", "1"), ("a", "2"), ("b", "1")]
    for difference, by_seed in zip(found.values(), fits, strict=True):
        interval = stats.ttest_1samp(by_seed, 0).confidence_interval(1 - 0.05 / 3)
        assert difference.estimate == pytest.approx((by_seed.mean(), *interval))
    assert [it.verdict == "better" for it in found.values()] == [False, True, False]


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["normal", "yes or no"])
def test_with_no_true_effect_it_claims_one_no_more_than_5_times_in_100(noise):
    rng, trials = np.random.default_rng(0), 1500
    draws = rng.normal(size=(trials, 3, 2, 5))
    grids = map(grid, draws if noise == "normal" else draws > 0)
    claims = sum(any(it.is_clear for it in effects(runs).values()) for runs in grids)
    assert claims > 0
    assert stats.binomtest(claims, trials, 0.05, "greater").pvalue > 0.01


def test_there_are_none_without_a_full_grid_of_two_factors():
    assert not effects(grid(np.zeros((3, 1, 3))))
    assert not effects(grid(np.zeros((2, 2, 3)))[:-3])


def test_a_seed_that_one_setting_lacks_is_dropped_only_where_that_setting_counts():
    values = np.zeros((3, 2, 4))
    values[1, :, 3], values[2, :, 3] = 8, 1000
    found = effects(grid(values)[:-1])
    assert [it.gaps for it in found.values()] == [[0, 0, 0, 8], [0, 0, 0], [0, 0, 0]]


def test_one_unknown_value_leaves_its_effects_not_established():
    runs = grid(np.zeros((3, 2, 3)))
    runs[-1].metrics[MISTAKES] = None
    verdicts = [it.verdict for it in effects(runs).values()]
    assert verdicts == ["no clear difference", "not established", "not established"]


def test_a_short_run_that_missed_the_goal_is_no_quick_success_in_an_effect():
    runs = grid(np.zeros((2, 2, 6)))
    for run in runs:
        missed = run.settings == {"a": "1", "b": "1"}
        time = 100 if missed else 500 + 7 * run.seed
        run.metrics.update({"first/perfect": time, "ever/perfect": not missed})
    verdicts = {it.verdict for it in effects(runs, "first/perfect").values()}
    assert verdicts == {"not known: some runs ended too soon"}


def test_a_grid_of_exact_audits_has_its_effects_in_every_format(cli, tmp_path):
    mistakes = {("a", 1): 50, ("a", 2): 30, ("b", 1): 20, ("b", 2): 5}
    for job, ((agent, depth), count) in enumerate(mistakes.items()):
        result = {"format_version": 2, "agent": agent, "opponent": "random", "depth": depth}
        (folder := tmp_path / f"sweep/{job}").mkdir(parents=True)
        (folder / "result.json").write_text(json.dumps(result | {"seed": job, MISTAKES: count}))
    out = cli("report", "runs=sweep", "formats=[]").out
    report, verdict = tmp_path / "sweep/report", "exact: one audit of each"
    cells = ["depth=2", "depth=1", MISTAKES, "1", "-17.5", verdict]
    assert " ".join(cells) in " ".join(out.split())
    assert " | ".join(cells) in (report / "table.md").read_text()
    assert " & ".join(cells).replace("-", "$-$") in (report / "table.tex").read_text()
    with (report / "effects.csv").open() as file:
        assert list(csv.reader(file)) == [
            ["factor", "level", "first_level", "figure", "seeds", "mean", "low", "high", "verdict"],
            ["agent", "b", "a", MISTAKES, "1", "-27.5", "", "", verdict],
            ["depth", "2", "1", MISTAKES, "1", "-17.5", "", "", verdict],
        ]
