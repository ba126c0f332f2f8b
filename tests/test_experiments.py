"""Every study's commands, at a tiny size."""

import csv
import re
from importlib import import_module
from pathlib import Path

import joblib
import pytest
from hydra.plugins.sweeper import Sweeper

from experiments import STUDIES, commands, exceptions, league, versus_random
from experiments.cells import mean_cell
from smallwits.reporting.ranges import range_of

SHRUNK = {"games", "epochs", "evaluator.games", "evaluator.probe_games", "data.rows", "data.path"}


def shrunk(command, arguments):
    if command == "report":
        return [*arguments, "formats=[png]"]
    if command == "evaluate":
        tiny = {"seed": "0", "games": "4"}
        if "agent=connect4_pretrained" in arguments:
            tiny |= {"opening_moves": "40"}
        return with_values([with_own_positions(argument) for argument in arguments], tiny)
    tiny = {"seed": "0", "epochs": "1"}
    if not any(argument.startswith("games=") and "," in argument for argument in arguments):
        tiny["games"] = "50"
    if "game=pegging" in arguments:
        tiny["game.cards"] = "2"
    if "phantom" in " ".join(arguments):
        tiny["game"] = "kuhn"  # One audit of a network in the real game takes ten seconds.
    if "cribbage" in " ".join(arguments):
        size = "data.deals" if "model=peg_net" in arguments else "data.rows"
        tiny |= {size: "200", "evaluator.games": "10", "evaluator.probe_games": "10"}
    if "folds=null" not in arguments and (
        "folds" in " ".join(arguments) or "classifier" in arguments[1]
    ):
        tiny["folds"] = "2"
    return with_values(arguments, tiny)


def with_own_positions(argument):
    """The published sets are not ours, so each gives way to one position."""
    if not argument.startswith("positions="):
        return argument
    names = [Path(path).name for path in argument.split(",")]
    for name in names:
        Path(name).write_text("112233 -1 -1 -1 18 -1 -1 -1")
    return f"positions={','.join(names)}"


def with_values(arguments, tiny):
    kept = [a for a in arguments if a.partition("=")[0] not in (*tiny, "data.path")]
    return [*kept, *(f"{key}={value}" for key, value in tiny.items())]


def rows(table):
    with table.open() as file:
        return list(csv.DictReader(file))


def settings(table):
    """Each one's keys and values, less those that were shrunk."""
    keys = [key for key in list(rows(table)[0])[:-5] if key not in SHRUNK]
    return {frozenset((key, Path(row[key]).name) for key in keys) for row in rows(table)}


@pytest.fixture(autouse=True)
def tiny_scripts(monkeypatch):
    """The league is one step of each learner in one game, with one value to tune."""
    monkeypatch.setattr(league, "SMALL", 0.0)
    monkeypatch.setattr(league, "GAMES", {"Hexapawn": (0.0, "game=hexapawn")})
    untuned = {name: (*keys, values[:1]) for name, (*keys, values) in league.LEARNERS.items()}
    monkeypatch.setattr(league, "LEARNERS", untuned)
    monkeypatch.setattr(league, "GAMES_PER_STEP", 50)
    monkeypatch.setattr(versus_random, "TEST_GAMES", 2)
    monkeypatch.setattr(exceptions, "RECIPE", ("learner=correction", "learner.games_per_epoch=50"))
    monkeypatch.setattr(Sweeper, "validate_batch_is_legal", lambda *_: None)  # Each job is run.
    with joblib.parallel_config("sequential"):
        yield


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
@pytest.mark.slow
def test_a_study_runs_and_reports_the_settings_that_its_committed_tables_have(cli, tmp_path, study):
    for module, *arguments in commands(study):
        if (command := module.removeprefix("src.")) == module:
            import_module(module).main(*("2" if a.isdecimal() else a for a in arguments))
            continue
        code, out, err = cli(command, *shrunk(command, arguments))
        assert code == 0, err
        assert "Not counted" not in out
    here = tmp_path / "experiments" / study.name
    made, kept = ({p.relative_to(f) for p in f.rglob("*.*")} for f in (here, study))
    assert made >= kept - {Path("README.md")}
    for table in (path for path in made if path.name == "table.csv"):
        assert settings(here / table) == settings(study / table)


def test_every_committed_interval_is_within_what_its_metric_can_be():
    for table in (table for study in STUDIES for table in study.rglob("table.csv")):
        tags = {row["figure"] for row in rows(table)}
        for row in rows(table):
            if row["low"] and (ends := range_of(row["figure"], tags)):
                high = row["high"] or row["low"]  # There is none if a seed never got there.
                assert ends[0] <= float(row["low"]) <= float(high) <= ends[1], row


def test_no_committed_interval_is_of_no_width_or_of_one_run():
    for study in STUDIES:
        for page in study.rglob("*.md"):
            assert not re.findall(r"\((\S+) to \1\)| 1 of 1 \(", page.read_text("utf-8")), page
        for row in (row for table in study.rglob("table.csv") for row in rows(table)):
            assert not row["low"] or (row["low"] != row["high"] and row["runs"] != "1"), row


def test_no_committed_table_counts_more_seeds_unbeatable_than_its_chance_of_losing_allows():
    for table in (table for study in STUDIES for table in study.rglob("table.csv")):
        means = {(*list(row.values())[:-5], row["figure"]): row["mean"] for row in rows(table)}
        for (*setting, tag), mean in means.items():
            if tag.startswith("audit/exploitability"):
                # Only the beatable seeds add to the mean chance of losing, and at most 1 each.
                beatable = 1 - float(means[*setting, "audit/unbeatable"])
                assert float(mean) <= beatable + 1e-6, (table, setting)


@pytest.mark.parametrize(
    ("values", "cell"),
    [
        ([0, 0, 0], "0.0 in all 3"),
        ([0.3 - 0.2, 0.2 - 0.1, 0.4 - 0.3], "0.1 in all 3"),
        ([1, 2, 3], "2.0 (0.0 to 4.5)"),
        ([0.01, 0.02, 0.03], "0.02 (0.00 to 0.04)"),
    ],
)
def test_a_studys_own_table_shows_an_interval_only_where_the_seeds_differ(values, cell):
    assert mean_cell(values, 1, (0, 100)) == cell
