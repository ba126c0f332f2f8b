"""What a report may claim, from results written by hand."""

import csv
import json
import shutil
from math import isnan
from pathlib import Path

import pytest

from smallwits.reporting import plots
from smallwits.reporting.collect import FinishedRun, collect
from smallwits.reporting.labels import Labels
from smallwits.reporting.milestones import milestones
from smallwits.reporting.ranges import better_way, range_of
from smallwits.reporting.summary import group_runs

FIXTURES = Path(__file__).parents[1] / "fixtures"
GOALS = "unbeatable", "safe_as_x", "safe_as_o", "optimal", "perfect", "no_losing_lines"
GAME = {"audit/positions": 4520, "audit/game_value": 0}
SOUND = GAME | {
    "audit/optimal": 1,
    "audit/mistakes": 0,
    "audit/missed_wins": 7,
    "audit/nash_conv": 0.0,
    "audit/losing_lines_x": 0,
    "audit/losing_lines_o": 0,
    "audit/exploitability_x": 0.0,
    "audit/exploitability_o": 0.0,
    "versus_random/win_x": 0.97,
}
DRAWS_A_BEAD = SOUND | {"audit/nash_conv": 0.25, "audit/exploitability_o": 0.25}
BEATABLE = DRAWS_A_BEAD | {"audit/optimal": 0, "audit/mistakes": 1869, "audit/losing_lines_o": 9}
SAMPLED = GAME | {"audit/optimal": 0, "sampled/games": 500, "sampled/mistakes": 0}
NO_VERDICT = {
    "one draw of its answers": SOUND | {"audit/varies": 1},
    "varies": SAMPLED | {"audit/varies": 1},
    "too many games": SAMPLED,
}


def without(metrics, tag):
    return {key: value for key, value in metrics.items() if key != tag}


def evaluations(folder, **audits):
    """By agent, the figures of each seed."""
    for agent, seeds in audits.items():
        for seed, figures in enumerate(seeds):
            result = {"format_version": 2, "agent": agent, "opponent": "random", "seed": seed}
            (job := folder / "sweep" / f"{agent}{seed}").mkdir(parents=True)
            (job / "result.json").write_text(json.dumps(result | figures))


def history(*audits):
    curves = {}
    for step, figures in enumerate(audits):
        for tag, value in figures.items():
            curves.setdefault(tag, {})[100 * step] = value
    return curves


@pytest.fixture
def report(cli, tmp_path):
    """The rows of both Markdown tables, as lists of cells."""

    def run(*tags, **audits):
        evaluations(tmp_path, **audits)
        metrics = [f"metrics=[{','.join(tags)}]"] if tags else []
        code, out, err = cli("report", "runs=sweep", "formats=[svg]", *metrics)
        assert code == 0, err
        lines = (tmp_path / "sweep/report/table.md").read_text().splitlines()
        rows = [line[2:-2].split(" | ") for line in lines if line.startswith(("| all", "| agent"))]
        assert all(cell in out for row in rows for cell in row)
        return rows

    return run


def sheet(folder, name):
    with (folder / "sweep/report" / name).open() as file:
        return list(csv.DictReader(file))


def summary(folder, tag):
    (row,) = (row for row in sheet(folder, "table.csv") if row["figure"] == tag)
    return [row[column] for column in ("runs", "mean", "low", "high")]


def has_an_interval(axes):
    return any(line.get_linewidth() == 2 and not isnan(line.get_xdata()[0]) for line in axes.lines)


def test_seeds_that_agree_have_no_interval(report, tmp_path, drawn):
    seeds = [{"match/loss_rate": 0, "match/net": net} for net in (0.3, 0.1 + 0.2, 0.7 - 0.4)]
    rows = report("match/loss_rate", "match/net", a=seeds)
    assert rows == [["all runs", "3", "0 in all 3", "0.300 in all 3"]]
    assert summary(tmp_path, "match/loss_rate") == ["3", "0", "", ""]
    assert summary(tmp_path, "match/net") == ["3", "0.3", "", ""]
    assert not any(map(has_an_interval, drawn[0].axes))


def test_counts_that_differ_by_one_in_millions_do_not_agree(report):
    (row,) = report("match/games", a=[{"match/games": 5_000_000 + n} for n in (0, 1, 2)])
    assert row[2] == "5,000,001 (4,999,999 to 5,000,003)"


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize(
    ("audit", "cells"), [(SOUND, ["yes", "0", "7.0"]), (BEATABLE, ["no", "1,869", "7.0"])]
)
def test_an_exact_audit_is_one_fact_however_many_seeds_repeat_it(
    report, tmp_path, drawn, seeds, audit, cells
):
    (row,) = report(a=[audit | {"match/net": seed / 10} for seed in range(seeds)])
    assert row[2:5] == cells
    assert row[5] == ("0.100 (-0.148 to 0.348)" if seeds == 3 else "0")  # Matches are trials.
    assert summary(tmp_path, "audit/unbeatable") == ["1", str(int(audit is SOUND)), "", ""]
    assert [has_an_interval(axes) for axes in drawn[0].axes] == [False, False, False, seeds == 3]
    assert [text.get_text() for text in drawn[0].axes[0].texts] == cells[:1]


def test_two_repeated_audits_are_not_put_to_a_test(report):
    *_, difference = report("audit/mistakes", a=[SOUND] * 6, b=[BEATABLE] * 6)
    assert difference[3:] == ["1", "+1,869", "exact: one audit of each"]


@pytest.mark.parametrize(
    ("audit", "met"),
    [
        (SOUND, GOALS),
        (DRAWS_A_BEAD, ["safe_as_x", "no_losing_lines"]),
        (DRAWS_A_BEAD | {"audit/optimal": 0}, ["safe_as_x", "no_losing_lines"]),
        (without(SOUND, "audit/nash_conv"), GOALS),
        (without(DRAWS_A_BEAD, "audit/nash_conv"), ["safe_as_x", "no_losing_lines"]),
        (SOUND | {"audit/exploitability_x": 1e-30}, ["safe_as_o", "no_losing_lines"]),
        (
            SOUND | {"audit/game_value": 1, "audit/nash_conv": 0.01},
            ["unbeatable", "safe_as_x", "safe_as_o", "no_losing_lines"],
        ),
        (
            SOUND | {"audit/game_value": 1, "audit/exploitability_o": 1, "audit/losing_lines_o": 9},
            ["safe_as_x", "optimal", "perfect"],
        ),
    ],
)
def test_verdicts_are_about_real_play_at_the_end_and_through_training(tmp_path, audit, met):
    evaluations(tmp_path, a=[audit])
    (run,), _ = collect([tmp_path], needs_history=False)
    expected = {goal: goal in met for goal in GOALS}
    assert {goal: run.metrics[f"audit/{goal}"] for goal in GOALS} == expected
    found = milestones(history(audit, audit))
    assert {goal: found[f"ever/{goal}"] for goal in GOALS} == expected


def test_a_run_of_format_1_is_judged_by_its_chance_of_losing(tmp_path):
    file = shutil.copytree(FIXTURES / "format_1/matchbox", tmp_path / "run") / "result.json"
    best_moves_are_safe = {"audit/losing_lines_x": 0, "audit/losing_lines_o": 0}
    file.write_text(json.dumps(json.loads(file.read_text()) | best_moves_are_safe))
    (run,), _ = collect([tmp_path], needs_history=False)
    assert (run.metrics["audit/unbeatable"], run.metrics["audit/no_losing_lines"]) == (False, True)


@pytest.mark.parametrize("case", NO_VERDICT)
def test_with_no_exact_audit_nothing_is_established(report, tmp_path, case):
    tags = "audit/unbeatable", "audit/optimal", "audit/perfect", "audit/mistakes"
    assert report(*tags, a=[NO_VERDICT[case]] * 3) == [["all runs", "3", *["not established"] * 4]]
    for tag in (*tags, "audit/no_losing_lines", "audit/nash_conv", "versus_random/win_x"):
        assert summary(tmp_path, tag) == ["3", "not established", "", ""]
        assert {row[tag] for row in sheet(tmp_path, "seeds.csv")} == {"not established"}
    assert (tmp_path / "sweep/report/finals.svg").read_text().count(">not established<") == 4


def test_seeds_with_no_verdict_count_against_a_share_and_allow_no_comparison(report):
    some = [SOUND, SOUND, NO_VERDICT["one draw of its answers"]]
    _, row, *differences = report("audit/unbeatable", "audit/mistakes", a=[BEATABLE] * 3, b=some)
    assert row[2:] == ["2 of 3; 1 not established", "0 in 2; 1 not established"]
    assert [difference[-2:] for difference in differences] == [["none", "not established"]] * 2


@pytest.mark.parametrize("case", NO_VERDICT)
def test_an_audit_with_no_verdict_meets_no_goal(case):
    unknown = NO_VERDICT[case]
    found = milestones(history(BEATABLE, unknown, SOUND, unknown, SOUND))
    for goal in ("unbeatable", "optimal", "perfect", "no_losing_lines"):
        assert (found[f"first/{goal}"], found[f"lapses/{goal}"]) == (200, 0.5)
    found = milestones(history(BEATABLE, unknown))
    assert (found["ever/unbeatable"], found["first/unbeatable"]) == (None, None)


def curve(drawn, tag, *histories):
    runs = [FinishedRun(Path(), seed, {}, {}, curves, {}) for seed, curves in enumerate(histories)]
    plots.plot_curves(group_runs(runs), tag, False, Labels(), [])
    return drawn[-1].axes[0]


def test_a_curve_shows_real_play_and_has_a_gap_where_nothing_is_established(drawn):
    audits = history(DRAWS_A_BEAD, NO_VERDICT["one draw of its answers"], SOUND)
    (line,) = curve(drawn, "audit/optimal", audits).lines
    assert list(line.get_ydata()) == pytest.approx([0, float("nan"), 1], nan_ok=True)
    assert "not established" in line.get_label()


def test_a_curve_has_an_interval_just_where_the_seeds_differ(drawn):
    seeds = ({"audit/mistakes": {0: 50, 1: middle, 2: 0}} for middle in (10, 11, 12))
    band, bars = curve(drawn, "audit/mistakes", *seeds).collections
    assert {x for path in band.get_paths() for x, _ in path.vertices} == {1}
    (bar,) = bars.get_segments()
    assert list(bar.flat) == pytest.approx([1, 8.516, 1, 13.484], abs=1e-3)


def test_the_sampled_counts_have_their_ranges_and_good_ends():
    assert range_of("sampled/positions", [])[0] == 0
    assert range_of("match/distinct_games", [])[0] == 1
    tags = "sampled/mistakes", "sampled/missed_wins", "sampled/games", "audit/no_losing_lines"
    assert [better_way(tag) for tag in tags] == [-1, -1, 0, 1]
