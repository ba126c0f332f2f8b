"""Runs of every format open, resume and report. Each fixture was written by the code of its day."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

import smallwits
from smallwits.learners.alphazero import AlphaZero
from smallwits.training import migrate
from smallwits.training.history import read_curves
from smallwits.training.run import Run
from tests.runs import assert_same, curves, stored

FIXTURE_ROOT = Path(__file__).parents[1] / "fixtures"
FIXTURES = sorted(FIXTURE_ROOT.glob("format_?/*"))
STOPPED_SWEEP = FIXTURE_ROOT / "format_1_sweep"
SWEEP = [
    *["-m", "model=policy_value_net", "model.width=4", "model.blocks=0", "learner.simulations=2"],
    *["learner.parallel_games=10", "learner.replay_ratio=2", "learner.td_lambda=0.5"],
    *["player.simulations=0", "games=30", "seed=0,1,2", "hydra.sweep.dir=sweep"],
]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_run_of_every_format_loads_whole_and_resumes(cli, fixture, tmp_path):
    then = json.loads((fixture / "result.json").read_text())
    unit = "games" if "train/games" in then else "epochs"
    folder = shutil.copytree(fixture, tmp_path / "run")
    assert "all runs   1 " in cli("report", "runs=run", "formats=[]").out
    assert cli("train", "resume=run").code == 0
    now = json.loads((folder / "result.json").read_text())
    figures = {tag: value for tag, value in then.items() if "/" in tag and "version/" not in tag}
    assert {tag: now[tag] for tag in figures} == pytest.approx(figures, rel=0.01)
    assert cli("train", "resume=run", f"{unit}={then[f'train/{unit}'] + 1}").code == 0


@pytest.mark.parametrize("name", ["alphazero", "dqn", "ppo", "q_learning"])
def test_a_run_of_format_2_that_ended_inside_a_round_opens_as_it_was_stored(name):
    folder = FIXTURE_ROOT / "format_2" / name
    now, then = Run(folder).learner().state_dict(), stored(folder)["learner"]
    for state in now, then:
        state.pop("optimizer", None)  # Its settings vary with PyTorch's version.
    then.pop("losses", None)  # AlphaZero stored its latest loss, and never read it.
    assert_same({key: now[key] for key in then}, then)


def test_a_td_run_from_before_the_replay_buffer_goes_on_by_its_own_recipe(cli, tmp_path):
    folder = shutil.copytree(FIXTURE_ROOT / "format_1/value_net", tmp_path / "run")
    then = stored(folder)
    games, optimizer = Run(folder).result["train/games"], then["learner"]["optimizer"]
    assert Run(folder).learner().descent.updates == optimizer["state"][0]["step"] > 0
    assert cli("train", "resume=run", f"games={games + 100}").code == 0
    now = stored(folder)["recipe"]["learner"]
    assert now["_target_"] == "smallwits.learners.td.OnlineTD"
    assert now.items() >= (then["recipe"]["learner"] | {"_target_": now["_target_"]}).items()


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_table_that_ended_inside_a_round_resumes_to_a_straight_run(tmp_path, version):
    folder = shutil.copytree(FIXTURE_ROOT / f"format_{version}/q_learning", tmp_path / "run")
    smallwits.train(f"resume={folder}", "games=45")
    keys = "game=hexapawn", "learner=q_learning", "learner.parallel_games=10", "games=45"
    straight = smallwits.train(*keys, folder=tmp_path / "straight")
    assert_same(stored(folder)["learner"], stored(straight.folder)["learner"])


def test_migrating_twice_changes_nothing_more():
    for fixture in FIXTURES:
        once = migrate.config(stored(fixture)["recipe"])
        assert migrate.config(once) == once


@pytest.mark.slow
def test_a_stopped_sweep_of_format_1_is_finished_and_reported_as_one_setting(cli, tmp_path):
    sweep = shutil.copytree(STOPPED_SWEEP, tmp_path / "sweep")
    plan = yaml.safe_load(cli("train", *SWEEP[1:-2], "--cfg", "hydra").out)
    old_keys = (
        " ".join(SWEEP[1:-1]).replace("td_lambda", "horizon").replace("replay_ratio", "reuse")
    )
    plan["hydra"]["overrides"]["task"] = old_keys.split()
    (sweep / "multirun.yaml").write_text(yaml.safe_dump(plan))
    finished = (sweep / "0/checkpoint.pt").read_bytes()
    code, out, err = cli("train", *SWEEP)
    assert code == 0, err
    assert out.count("Already finished") == 1
    assert (sweep / "0/checkpoint.pt").read_bytes() == finished
    now, then = (stored(folder / "1")["learner"]["updates"] for folder in (sweep, STOPPED_SWEEP))
    assert now > then
    report = cli("report", "runs=sweep").out
    assert "all runs   3 " in report
    assert "damaged" not in report


@pytest.mark.parametrize("named", [[], ["learner=td"]])
def test_a_stopped_sweep_from_before_the_replay_buffer_is_finished_by_online_td(
    cli, tmp_path, named
):
    keys = ["-m", "seed=0,1", "games=20", "learner.update_per_error=3", "hydra.sweep.dir=sweep"]
    cli("train", "learner=online_td", *keys)
    shutil.rmtree((sweep := tmp_path / "sweep") / "1")
    contents, plan = stored(sweep / "0"), yaml.safe_load((sweep / "multirun.yaml").read_text())
    contents["recipe"]["learner"]["_target_"] = "smallwits.learners.td.TDLearner"
    contents["recipe"]["choices"]["learner"] = "td"
    plan["hydra"]["overrides"]["task"][:1] = named
    torch.save(contents, sweep / "0/checkpoint.pt")
    (sweep / "0/config.yaml").write_text(yaml.safe_dump(contents["recipe"]))
    (sweep / "multirun.yaml").write_text(yaml.safe_dump(plan))
    assert cli("train", "learner=online_td", *keys).out.count("Already finished") == 1
    assert "all runs   2 " in cli("report", "runs=sweep").out


class Subclass(AlphaZero):
    pass


def test_a_users_subclass_of_format_1_resumes(cli, tmp_path):
    folder = shutil.copytree(STOPPED_SWEEP / "1", tmp_path / "run")
    contents = stored(folder)
    contents["recipe"]["learner"]["_target_"] = f"{__name__}.Subclass"
    torch.save(contents, folder / "checkpoint.pt")
    code, _, err = cli("train", "resume=run", f"trust=[{__name__}]")
    assert code == 0, err


def test_a_run_of_format_1_keeps_its_curves_and_pictures_through_a_resume(tmp_path):
    folder = shutil.copytree(STOPPED_SWEEP / "0", tmp_path / "run")
    run = smallwits.train(f"resume={folder}", "games=40")
    assert run.history["train/games"].steps == [0, 30, 40]
    assert run.result["audits"] == 3
    pictures = EventAccumulator(str(folder)).Reload().Images("opening/moves")
    assert [picture.step for picture in pictures] == [0, 30, 40]


def test_event_files_of_format_1_are_read_in_the_order_written(tmp_path):
    (file,) = (STOPPED_SWEEP / "0").glob("events.*")
    events = [e for e in LegacyEventFileLoader(str(file)).Load() if e.HasField("summary")]
    for process, start in (9, 0), (10, 1):  # By name, process 10 comes first.
        half = [event for event in events if (event.step > 0) == start]
        restart = Event(wall_time=half[0].wall_time, step=start, session_log={"status": "START"})
        with (tmp_path / f"events.out.tfevents.1.host.{process}").open("wb") as out:
            for event in restart, *half:
                RecordWriter(out).write(event.SerializeToString())
    read = {tag: list(points.items()) for tag, points in read_curves(tmp_path).items()}
    assert read == curves(STOPPED_SWEEP / "0")
