"""Every study's commands, at a tiny size."""

import csv
from pathlib import Path

import pytest

from experiments import STUDIES, commands


def shrunk(command, arguments):
    if command == "report":
        return arguments
    if command == "evaluate":
        tiny = {"seed": "0", "games": "4"}
        if "agent=connect4_pretrained" in arguments:
            tiny |= {"opening_moves": "40"}
        return with_values([with_own_positions(argument) for argument in arguments], tiny)
    tiny = {"seed": "0", "epochs": "1"}
    if not any(argument.startswith("games=") and "," in argument for argument in arguments):
        tiny["games"] = "500"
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


def settings(table):
    with table.open() as file:
        return {tuple(row[:-5]) for row in csv.reader(file)}


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_a_study_runs_and_reports_the_settings_that_its_committed_tables_have(cli, tmp_path, study):
    for command, *arguments in commands(study):
        code, out, err = cli(command, *shrunk(command, arguments))
        assert code == 0, err
        assert "Not counted" not in out
    here = tmp_path / "experiments" / study.name
    tables = sorted(table.relative_to(study) for table in study.rglob("table.csv"))
    assert tables == sorted(table.relative_to(here) for table in here.rglob("table.csv")) != []
    for table in tables:
        assert len(settings(here / table)) == len(settings(study / table))
