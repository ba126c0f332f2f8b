"""Changing one group changes no other silently, and a user's own options come first."""

import pytest
import yaml

from smallwits.config.compose import compose
from smallwits.config.option_files import CONF, OptionFiles
from smallwits.config.presets import Presets
from smallwits.config.run_config import CHOSEN_GROUPS
from smallwits.training.job import learner_for, run_config_of
from tests.runs import stored


def config(*overrides):
    return run_config_of(compose("train", overrides))


def write(folder, **files):
    for name, text in files.items():
        path = folder / "mine" / f"{name.replace('__', '/')}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return f"hydra.searchpath=[file://{folder / 'mine'}]"


@pytest.mark.parametrize("game", ["tictactoe", "connect4"])
def test_online_td_and_monte_carlo_differ_in_the_learner_alone(game):
    td, mc = (
        config(f"game={game}", f"learner={name}").flat() for name in ("online_td", "monte_carlo")
    )
    assert {key.partition(".")[0] for key in td | mc if td[key] != mc[key]} == {"learner"}


def test_no_preset_overrules_the_files_of_the_readmes_command():
    assert config("game=tictactoe", "model=value_net").presets == {}


def test_large_batch_keeps_its_recipe_inside_a_list():
    assert config("experiment=[large_batch]").parts() == config("experiment=large_batch").parts()


BUILT_IN = OptionFiles([])
ALL_CHOICES = [
    f"{group}={name}"
    for group in ("game", "learner", "model", "experiment")
    for name in BUILT_IN.names(group)
    if BUILT_IN.option(group, name).settings  # game=chance and game=hidden only name presets.
]
NEEDS = {
    "learner=beads": "model=matchbox",
    "learner=cfr": "game=kuhn",
    "game=pegging": "game.cards=2",
    "model=peg_net": "game=cribbage",
}


@pytest.mark.parametrize("choice", ALL_CHOICES)
@pytest.mark.slow
def test_cfg_job_prints_the_config_that_the_run_stores(cli, monkeypatch, tmp_path, choice):
    def stop_before_the_first_audit(trainer):
        trainer._save()
        raise KeyboardInterrupt

    monkeypatch.setattr("smallwits.training.trainer.Trainer._audit", stop_before_the_first_audit)
    keys = [choice, *NEEDS.get(choice, "").split(), "device=cpu"]
    printed = yaml.safe_load(cli("train", *keys, "--cfg", "job").out)
    if small := {"rows", "deals"} & (printed["data"] or {}).keys():
        keys.append(f"data.{small.pop()}=100")  # Making the full data set takes a minute.
        printed = yaml.safe_load(cli("train", *keys, "--cfg", "job").out)
    outcome = cli("train", *keys, "hydra.run.dir=run")
    assert outcome.code == 130, outcome.err
    run = stored(tmp_path / "run")["recipe"]
    assert run == yaml.safe_load((tmp_path / "run/config.yaml").read_text())
    of_the_command = {"trust", "resume", "objective"}
    origins = {"choices", "typed", "presets", "earlier_budgets"}
    assert {key: value for key, value in printed.items() if key not in of_the_command} == {
        key: value for key, value in run.items() if key not in origins
    }
    used = {name.partition("=")[0] for name in outcome.out.splitlines()[0].split()}
    assert {key for key, value in printed.items() if isinstance(value, dict)} <= used


def test_cfg_job_is_refused_for_a_resume(refusal):
    assert "read config.yaml" in refusal("train", "resume=run", "--cfg", "job")


def test_cfg_job_is_refused_for_a_sweep(refusal):
    assert "leave -m out" in refusal("train", "-m", "seed=0,1", "--cfg", "job")


def test_a_learner_alone_takes_its_models_keys():
    assert config("learner=refutation", "model.tuples=50").model["tuples"] == 50


def test_an_option_named_with_its_suffix_gets_its_presets():
    assert config("learner=dqn.yaml").model == config("learner=dqn").model


def test_an_experiment_leaves_a_learner_its_own_model():
    assert config("experiment=large_batch", "learner=dqn").model == config("learner=dqn").model


@pytest.mark.parametrize("row", Presets(BUILT_IN).rows, ids=lambda row: str(row.condition))
def test_a_preset_names_real_options_and_real_keys(row):
    """A built-in row skips a key that a part lacks, so a typo in the table would go unnoticed."""
    for group, names in row.condition.items():
        assert set(names) <= set(BUILT_IN.names(group))
    presets = Presets(BUILT_IN)
    choices = presets.complete({"game": "tictactoe"} | {g: n[0] for g, n in row.condition.items()})
    assert row.settings.keys() <= presets.settings(choices).keys()
    top_level = yaml.safe_load((CONF / "train.yaml").read_text())
    for key, value in row.settings.items():
        is_group = key in CHOSEN_GROUPS
        assert value in BUILT_IN.names(key) if is_group else "." in key or key in top_level


@pytest.mark.slow
def test_a_run_and_its_report_show_what_a_preset_set(cli):
    sweep = "-m game=connect4 learner=td,monte_carlo games=10 learner.parallel_games=10"
    for out in cli("train", *sweep.split(), "hydra.sweep.dir=s").out, cli("report", "runs=s").out:
        assert "preset for game=connect4 sets encoding=columns evaluator=positions" in out
        assert "preset for model=value_net game=connect4 sets model.hidden=[64,32] model.a" in out
        assert "preset for game=connect4 learner=td sets learner.replay_size=10000 audit_e" in out
        assert "games=40000" not in out


def test_a_value_is_credited_to_the_preset_that_won():
    presets = config("game=connect4", "model=policy_value_net").presets
    assert presets["learner"] == "preset for model=policy_value_net"
    assert presets["games"] == "preset for learner=alphazero"
    assert presets["optimizer.lr"] == "preset for game=connect4 learner=alphazero optimizer=adam"
    assert "model" not in presets
    assert "optimizer.lr" not in config("game=connect4", "optimizer=sgd").presets


def test_a_learner_derived_from_ours_gets_its_presets_and_keeps_its_own_values(tmp_path):
    mine = write(tmp_path, learner__careful="defaults: [dqn]\ndiscount: 0.5")
    derived, ours = config(mine, "learner=careful").flat(), config("learner=dqn").flat()
    assert {key for key in ours if derived[key] != ours[key]} == {"learner", "learner.discount"}
    mine = write(tmp_path, learner__bold="defaults: [td]\nexploration: 0.25")
    derived, ours = config(mine, "learner=bold").flat(), config().flat()
    assert {key for key in ours if derived[key] != ours[key]} == {"learner", "learner.exploration"}
    assert derived["learner.exploration"] == 0.25


def test_a_built_in_preset_adds_no_key_to_a_users_learner(tmp_path):
    mine = write(tmp_path, learner__own="_target_: own.Learner\nbatch_size: 8")
    learner = config(mine, "learner=own", "model=ntuple").learner
    assert learner == {"_target_": "own.Learner", "batch_size": 8}


def test_a_users_presets_follow_ours(tmp_path):
    mine = write(
        tmp_path,
        game__nim="_target_: tests.games.nim.Nim",
        presets="game=nim, hex: {learner: ppo, learner.clip: 1e-1}\nlearner=ppo: {games: 7}",
    )
    run = config(mine, "game=nim")
    assert (run.choices["learner"], run.learner["clip"], run.games) == ("ppo", 0.1, 7)
    assert run.presets["learner.clip"] == "preset for game=nim"
    assert config(mine, "game=hex", "games=9").games == 9


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"presets": "- learner=td"}, "must have rows such as"),
        ({"presets": "td: {games: 5}"}, "cannot read `td`; write GROUP=OPTION"),
        ({"presets": "learner=td: {games: 5"}, "presets.yaml is not valid YAML"),
        ({"presets": "learner=td: {learner.discont: 1}"}, "did you mean learner.discount?"),
        ({"presets": "learner=td: {model: nowhere}"}, "there is no model=nowhere"),
        ({"presets": "learner=tdd: {games: 5}"}, "there is no learner=tdd"),
        ({"presets": "learner=td: {optimizer: null}"}, "there is no optimizer=None"),
        ({"presets": "default: {game: hex}"}, "a preset cannot pick the game"),
        (
            {"presets": "learner=td: {gmes: 5}"},
            "presets.yaml: unknown key gmes; did you mean games?",
        ),
        ({"presets": "optimizer=amsgrad: {model: mlp}"}, "add model=mlp to the command"),
        ({"presets": "5"}, "must have rows such as"),
        ({"presets": "learner=td: {5: 1}"}, "unknown key 5"),
        ({"learner__td": "discount=0.5"}, "must have lines such as `key: value`"),
        ({"learner__td": "defaults: td"}, "must have lines such as `key: value`"),
        ({"learner__td": "defaults: [td]"}, "extends itself"),
        ({"tuned__learner__td": "games: 5"}, "write its presets as rows of"),
        ({"preset__learner__td": "games: 5"}, "write its presets as rows of"),
    ],
)
def test_a_faulty_preset_gets_one_line(refusal, tmp_path, files, words):
    write(tmp_path, **files)
    assert words in refusal("train", "--config-dir", "mine", "learner=td")


@pytest.mark.parametrize("spelling", ["--config-d mine", "++hydra.searchpath=[mine]"])
def test_presets_are_read_however_their_folder_is_named(cli, tmp_path, spelling):
    write(tmp_path, presets="learner=td: {games: 77, player: search}")
    printed = cli("train", *spelling.split()).out
    assert "games=77" in printed and "player=search has no effect" in printed


def test_a_users_option_wins_over_ours_and_escapes_its_presets(cli, tmp_path):
    search_path = write(
        tmp_path,
        game__connect4="_target_: tests.games.nim.Nim",
        train="this: is another program's",
    )
    assert cli("train", "-cd", "mine", "game=connect4", "games=10", "hydra.run.dir=run").code == 0
    for values in stored(tmp_path / "run")["recipe"], vars(config(search_path, "game=connect4")):
        assert values["game"] == {"_target_": "tests.games.nim.Nim"}
        assert (values["model"]["hidden"], values["presets"]) == ([18, 9, 9], {})
    assert config("game=connect4").game["_target_"].endswith("ConnectFour")


SEARCH_KEYS = {
    "player.c_puct": 20,
    "player.fpu_reduction": 2,
    "player.root_floor": 2,
    "player.trusted_visit_ratio": 1,
    "player.visit_bonus": 50,
    "learner.prior_power": 2,
    "learner.value_scale": 1,
    "learner.trace_cutoff": 0.001,
    "learner.replayed_share": 1,
    "learner.averaged_share": 1,
    "learner.value_loss_weight": 0.1,
}


@pytest.mark.slow
def test_each_search_key_changes_what_is_learned():
    def weights(*change):
        learner = learner_for(
            *["model=policy_value_net", "model.width=8", "learner.parallel_games=10"],
            *["learner.replay_ratio=8", "learner.td_lambda=0.9", *change],
        )
        learner.step(10)
        learner.step(10)
        return learner.agent().network.first.weight.tolist()

    usual = weights()
    assert weights() == usual
    assert [key for key, value in SEARCH_KEYS.items() if weights(f"{key}={value}") == usual] == []


@pytest.mark.parametrize(
    ("keys", "rate"),
    [
        ("game=connect4 model=ntuple", 0.02),
        ("game=connect4 game.columns=5 game.rows=4 learner=refutation", 0.02),
        ("game=connect4 learner=correction", 0.02),
        ("experiment=connect4_proved", 0.02),
        ("experiment=connect4_ntuple", 0.01),
    ],
)
def test_connect_fours_n_tuples_keep_the_rates_of_their_study(keys, rate):
    assert config(*keys.split()).optimizer["lr"] == rate


def test_a_preset_for_adagrad_leaves_other_optimizers_alone():
    assert (
        config("model=ntuple").presets["optimizer.lr"]
        == "preset for model=ntuple optimizer=adagrad"
    )
    assert config("model=ntuple", "optimizer=sgd").optimizer == config("optimizer=sgd").optimizer
