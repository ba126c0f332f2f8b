"""What release f38c069 offered keeps working. The fixtures were made by that release."""

import inspect
import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest
import torch
import yaml

import smallwits
from smallwits.agents import SearchAgent
from smallwits.config.build import KINDS, locate
from smallwits.config.compose import compose
from smallwits.encodings import Signed
from smallwits.learners.alphazero import AlphaZero
from smallwits.learners.td import TDLearner
from smallwits.search import search
from smallwits.training.job import run_config_of
from tests.manual import follow, run_python, section
from tests.release.same_weights import OLD_TD
from tests.runs import stored

RELEASE = Path(__file__).parents[1] / "fixtures/release_1"
SURFACE = yaml.safe_load((RELEASE / "surface.yaml").read_text())
EXAMPLES = RELEASE / "examples.md"
OLD_KEYWORDS = {"td_lambda": "horizon", "replay_ratio": "reuse", "policy_value": "judge"}
AS_RELEASED = {
    **dict.fromkeys(
        ["", "encoding=signed optimizer=sgd", "encoding=lines optimizer=adam"],
        f"games=600000 {OLD_TD}",
    ),
    "experiment=published_value_net": "learner.parallel_games=500",
}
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
            now = [OLD_KEYWORDS.get(name, name) for name in inspect.signature(thing).parameters]
            assert now[: len(released["arguments"])] == released["arguments"] or (
                name == "AlphaZero" and set(now) > set(released["arguments"])  # All by keyword.
            )


def test_old_keywords_and_members_are_honoured(game):
    class Hopeful(SearchAgent):
        def judge(self, state):
            return super().judge(state)[0], torch.ones(len(state))

    encoding, sizes = Signed(game), ("simulations", "parallel_games", "replay_size", "batch_size")
    learner = AlphaZero(
        **dict.fromkeys(sizes, 2),
        game=game,
        encoding=encoding,
        model=torch.nn.Linear,
        optimizer=torch.optim.Adam,
        player=lambda network: Hopeful(network, game, encoding, 0),
        opening_moves=0,
        horizon=0.25,
        reuse=3,
    )
    assert (learner.targets.td_lambda, learner.replay_ratio) == (0.25, 3)
    agent, opening = learner.agent(), game.initial(1, "cpu")
    found = search(rules=game, judge=agent.judge, state=opening, simulations=0)
    _, _, values, _ = found
    assert (values == 1).all()
    assert torch.equal(found.merits, agent.search(opening).merits)


def test_a_users_files_may_use_the_old_keys_and_folders(tmp_path):
    files = {
        "experiment/old": "# @package _global_\nlearner: {horizon: 0.3, reuse: 7}",
        "tuned/tictactoe_policy_value_net_alphazero": "# @package _global_\ngames: 77",
        "optimizer/rate/tictactoe_policy_value_net_alphazero": "lr: 0.5",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / f"{name}.yaml").write_text(text)
    typed = "model=policy_value_net", "experiment=old", "learner.replay_ratio=9"
    now = run_config_of(compose("train", [*typed, f"hydra.searchpath=[file://{tmp_path}]"])).flat()
    keys = "learner.td_lambda", "learner.replay_ratio", "games", "optimizer.lr"
    assert [now[key] for key in keys] == [0.3, 9, 77, 0.5]
    assert run_config_of(compose("train", ["~tuned"])).games == 1_000_000


def test_large_batch_keeps_its_recipe_inside_a_list_or_a_users_experiment(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text("# @package _global_\ndefaults: [large_batch]")
    for experiment in "mine", "[large_batch]":
        typed = f"hydra.searchpath=[file://{tmp_path}]", f"experiment={experiment}"
        config = run_config_of(compose("train", typed))
        assert (config.games, config.learner["update_per_error"]) == (600_000, 6)


class Counted(AlphaZero):
    def __init__(self, game, encoding, model, optimizer, player, horizon, reuse):
        sizes = dict.fromkeys(("simulations", "parallel_games", "replay_size", "batch_size"), 2)
        parts = {"game": game, "encoding": encoding, "model": model, "optimizer": optimizer}
        super().__init__(
            **parts, **sizes, player=player, opening_moves=0, horizon=horizon, reuse=reuse
        )


def test_a_users_subclass_with_the_old_constructor_is_built_from_todays_config(cli):
    sizes = "simulations", "parallel_games", "replay_size", "batch_size", "opening_moves"
    own = [f"learner._target_={__name__}.Counted", *(f"~learner.{key}" for key in sizes)]
    code, _, err = cli("train", "model=policy_value_net", "player.simulations=0", "games=2", *own)
    assert code == 0, err


class OldTD(TDLearner):
    def __init__(
        self, game, encoding, model, optimizer, target, exploration, discount, finished_by_rules,
        update_per_error, update_floor, parallel_games, batch_size,
    ):  # fmt: skip
        pass


def test_a_subclass_gets_no_key_from_a_preset_that_is_newer_than_itself():
    learner = run_config_of(compose("train", [f"learner._target_={__name__}.OldTD"])).learner
    assert learner["update_per_error"] == 60
    assert "error_tolerance" not in learner


@pytest.mark.parametrize(("command", "keys"), SURFACE["command_keys"].items())
def test_a_command_has_its_keys(command, keys):
    assert set(keys) <= compose(command, []).values.keys()


@pytest.mark.parametrize(("typed", "config"), SURFACE["configs"].items(), ids=str)
def test_a_recipe_takes_every_key_and_its_defaults_are_those_values(typed, config):
    every_key = [f"{key}={json.dumps(value)}" for key, value in config.items()]
    if "learner.update_per_error" in config:
        every_key += ["learner.error_tolerance=0", "learner.td_lambda=0"]
    spelled_out = run_config_of(compose("train", every_key)).flat()
    as_released = [*typed.split(), *AS_RELEASED.get(typed, "").split()]
    assert run_config_of(compose("train", as_released)).flat() == spelled_out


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


class Plain(AlphaZero):
    pass


def test_a_subclass_trained_by_the_release_resumes_with_its_own_command(cli, tmp_path):
    folder = shutil.copytree(RELEASE / "sweep/1", tmp_path / "run")
    contents = stored(folder)
    contents["recipe"]["learner"]["_target_"] = target = f"{__name__}.Plain"
    torch.save(contents, folder / "checkpoint.pt")
    code, _, err = cli("train", *SWEEP[2:-1], f"learner._target_={target}", "resume=run")
    assert code == 0, err


class OwnKeys(Plain):
    def __init__(self, game, encoding, model, optimizer, td_lambda, horizon=1):
        pass


def test_a_users_learner_keeps_its_own_keys_and_gets_none_from_a_models_preset(tmp_path):
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner/own.yaml").write_text(
        f"_target_: {__name__}.OwnKeys\ntd_lambda: 0\nhorizon: 8"
    )
    own = f"hydra.searchpath=[file://{tmp_path}]", "learner=own", "learner.td_lambda=0.5"
    config = run_config_of(compose("train", own))
    assert config.learner == {"_target_": f"{__name__}.OwnKeys", "td_lambda": 0.5, "horizon": 8}
    job = compose("train", [*own, "game=cribbage", "model=peg_net"])
    assert "batch_size" not in run_config_of(job).learner


def test_a_released_name_wins_over_a_folder(monkeypatch, short_run, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(short_run, "greedy")
    assert isinstance(smallwits.load_agent("greedy"), smallwits.cribbage.Policy)
