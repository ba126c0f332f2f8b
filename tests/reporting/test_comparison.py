"""Tests the comparison on made-up runs, whose true differences are known."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from smallwits.reporting.cells import difference_cell
from smallwits.reporting.collect import FinishedRun
from smallwits.reporting.comparison import compare
from smallwits.reporting.milestones import milestones
from smallwits.reporting.summary import group_runs

MISTAKES = "audit/mistakes"
NOISES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed counts": lambda rng, size: rng.poisson(rng.exponential(2, size)),
}


def run(seed, metrics, **settings):
    return FinishedRun(Path(), seed, settings, metrics, {}, {})


def differences(values):
    """`values` is [settings, seeds]."""
    runs = [
        run(seed, {MISTAKES: float(value)}, k=str(k)) for (k, seed), value in np.ndenumerate(values)
    ]
    return compare(group_runs(runs), [MISTAKES], None)


def share_claimed(draw, trials=1500):
    verdicts = ([it.verdict for it in differences(draw())] for _ in range(trials))
    return sum("better" in found or "worse" in found for found in verdicts), trials


@pytest.mark.parametrize(("settings", "seeds"), [(2, 3), (2, 10), (5, 10)])
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.slow
def test_with_no_true_difference_it_claims_one_no_more_than_5_times_in_100(noise, settings, seeds):
    rng = np.random.default_rng(0)
    claims, trials = share_claimed(lambda: NOISES[noise](rng, (settings, seeds)))
    assert stats.binomtest(claims, trials, 0.05, "greater").pvalue > 0.01


@pytest.mark.parametrize("seeds", [3, 6, 8, 10])
def test_nor_for_a_metric_that_each_run_passes_or_fails(seeds):
    """Sums the exact risk over every count of seeds in which just one of the settings passes."""
    chances, risk = stats.multinomial(seeds, [0.25, 0.25, 0.5]), 0
    for up in range(seeds + 1):
        for down in range(seeds + 1 - up):
            ties = seeds - up - down
            (found,) = differences(np.array([[0] * seeds, [1] * up + [-1] * down + [0] * ties]))
            risk += found.is_clear * chances.pmf([up, down, ties])
    assert risk <= 0.05
    assert risk > 0 or seeds < 6


def test_ten_seeds_find_a_gap_of_two_standard_deviations():
    rng = np.random.default_rng(0)
    claims, trials = share_claimed(lambda: rng.normal([[0], [2]], size=(2, 10)))
    assert claims / trials >= 0.9


def test_the_interval_is_scipys_paired_one_at_a_shared_risk():
    values = np.random.default_rng(0).normal([[5], [0], [5]], size=(3, 6)) + 100 * np.arange(6)
    fewer, same = differences(values)
    assert fewer.estimate[1:] == pytest.approx(
        stats.ttest_rel(values[1], values[0]).confidence_interval(0.975)
    )
    assert (fewer.verdict, same.verdict) == ("better", "no clear difference")
    assert differences(values[:, :2])[0].verdict == "too few seeds in common"


def test_each_setting_meets_the_baseline_of_its_own_game():
    runs = [
        run(0, {MISTAKES: 0}, game=game, learner=learner)
        for game in "ab"
        for learner in ("dqn", "td")
    ]
    pairs = [
        tuple(group.label for group in it.contrast.both_sides)
        for it in compare(group_runs(runs), [MISTAKES], "learner=td")
    ]
    assert pairs == [(f"game={game} learner=dqn", f"game={game} learner=td") for game in "ab"]


def test_a_short_run_that_never_got_there_is_not_taken_for_a_quick_one():
    def runs(name, mistakes):
        curves = (
            {MISTAKES: {(100 + seed) * at: n for at, n in enumerate(mistakes)}} for seed in range(8)
        )
        return [run(seed, milestones(curve), k=name) for seed, curve in enumerate(curves)]

    groups = group_runs([*runs("long", [9, 5, 2, 0]), *runs("short", [9, 7])])
    assert [group.summary("first/perfect").never for group in groups] == [0, 8]
    assert compare(groups, ["first/perfect"], None)[0].verdict.startswith("not known")


@pytest.mark.parametrize(
    ("seeds", "words"), [(5, "too few seeds for the sign test"), (6, "better")]
)
def test_one_gap_in_every_seed_is_never_called_no_difference(seeds, words):
    (found,) = differences(np.array([[180] * seeds, [0] * seeds]))
    assert found.verdict == words


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("offset", [0, 1000])
def test_gaps_that_differ_only_by_rounding_are_equal(kind, offset):
    (found,) = differences((np.array([[0.2, 0.1, 0.3], [0.3, 0.2, 0.4]]) + offset).astype(kind))
    assert found.verdict == "too few seeds for the sign test"
    assert found.estimate == pytest.approx((0.1, np.nan, np.nan), rel=1e-3, nan_ok=True)


@pytest.mark.parametrize(
    ("gaps", "cell"),
    [
        ([0, 0, -8, 0, 0], "-1.6 (1 of 5 seeds differs)"),
        ([-1000] * 3, "-1,000 (3 of 3 seeds differ)"),
        ([0, 0, 0], "0 (0 of 3 seeds differ)"),
        ([10, 10], "+10"),
        ([0, 0, -7, -1, 0], "-1.6 (-5.4 to +2.2)"),
    ],
)
def test_a_difference_has_an_interval_or_counts_the_seeds_that_differ(gaps, cell):
    (found,) = differences(np.array([[0] * len(gaps), gaps]))
    assert difference_cell(found) == cell


def test_a_gap_that_is_only_rounding_is_no_gap():
    (found,) = differences(np.array([[0.3] * 8, [0.1 + 0.2] * 8]))
    assert (found.estimate.value, found.verdict) == (0, "no clear difference")


def test_a_small_real_spread_is_kept():
    (found,) = differences(np.array([[0.2, 0.1, 0.3], [0.3, 0.20001, 0.40002]]))
    assert found.verdict == "worse"
