"""What release f38c069 offered keeps working. The fixtures were made by that release."""

import inspect
import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from smallwits.cli.config import compose
from smallwits.cli.train import run_config_of
from smallwits.training.assembly import KINDS, locate
from tests.manual import follow, run_python, section
from tests.runs import stored

RELEASE = Path(__file__).parents[1] / "fixtures/release_1"
SURFACE = yaml.safe_load((RELEASE / "surface.yaml").read_text())
EXAMPLES = RELEASE / "examples.md"
SWEEP = [
    *["train", "-m", "model=policy_value_net", "model.width=4", "model.blocks=0"],
    *["learner.simulations=2", "learner.parallel_games=10", "learner.reuse=2"],
    *["learner.horizon=0.5", "player.simulations=0", "games=30", "seed=0,1,2"],
]


def exported(dotted):
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(module), name)


@pytest.mark.parametrize("target", SURFACE["targets"])
def test_a_stored_target_loads_without_trust_and_can_be_imported(target):
    cls = exported(target)
    group = next(group for group, kinds in KINDS.items() if issubclass(cls, kinds))
    assert locate(group, {"_target_": target}, trust=()) is cls


@pytest.mark.parametrize("package", SURFACE["exports"])
def test_a_package_exports_its_names_with_their_members_and_arguments(package):
    everything = {}
    exec(f"from {package} import *", everything)
    for name, released in SURFACE["exports"][package].items():
        thing = everything[name]
        assert [
            member for member in released.get("members", ()) if not hasattr(thing, member)
        ] == []
        if "arguments" in released:
            assert len(inspect.signature(thing).parameters) >= len(released["arguments"])


@pytest.mark.parametrize(("command", "keys"), SURFACE["command_keys"].items())
def test_a_command_has_its_keys(command, keys):
    assert set(keys) <= compose(command, []).values.keys()


@pytest.mark.parametrize(("typed", "config"), SURFACE["configs"].items(), ids=str)
def test_a_recipe_takes_every_key_and_its_defaults_are_those_values(typed, config):
    every_key = [f"{key}={json.dumps(value)}" for key, value in config.items()]
    spelled_out = run_config_of(compose("train", every_key)).flat()
    assert run_config_of(compose("train", typed.split())).flat() == spelled_out


def test_the_documented_python_runs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = run_python(section(EXAMPLES, "From Python"))
    assert names["run"].result["train/games"] == 100_000
    assert names["agent"].move("xx./oo./...") == 2


def test_the_documented_game_is_learned(cli, tmp_path):
    *_, play = follow(cli, tmp_path, section(EXAMPLES, "A game"), typed="0\n0\n0\n")
    assert json.loads((tmp_path / "nim_run/result.json").read_text())["audit/mistakes"] == 0
    assert play.endswith("The agent wins.\n")


@pytest.mark.parametrize(("heading", "games"), [("A model", 20_000), ("A learner", 200)])
def test_a_documented_part_trains(cli, tmp_path, heading, games):
    follow(cli, tmp_path, section(EXAMPLES, heading))
    assert json.loads(next(tmp_path.rglob("result.json")).read_text())["train/games"] == games


def test_the_documented_policy_beats_a_random_player(cli, tmp_path):
    assert "CONF +" in follow(cli, tmp_path, section(EXAMPLES, "Your own policy"))[0]


def test_a_half_done_sweep_is_finished_and_reported_as_one_setting(cli, tmp_path):
    sweep = shutil.copytree(RELEASE / "sweep", tmp_path / "sweep")
    finished = (sweep / "0/checkpoint.pt").read_bytes()
    code, out, err = cli(*SWEEP, "hydra.sweep.dir=sweep")
    assert code == 0, err
    assert out.count("Already finished") == 1
    assert (sweep / "0/checkpoint.pt").read_bytes() == finished
    assert (
        stored(sweep / "1")["learner"]["updates"]
        > stored(RELEASE / "sweep/1")["learner"]["updates"]
    )
    assert "all runs   3 " in cli("report", "runs=sweep").out
