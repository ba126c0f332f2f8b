"""Changing one group changes no other silently, and a user's own options come first."""

import pytest

from smallwits.config.compose import CONF, compose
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
def test_td_and_monte_carlo_differ_in_the_learner_alone(game):
    td, mc = (config(f"game={game}", f"learner={name}").flat() for name in ("td", "monte_carlo"))
    assert {key.partition(".")[0] for key in td | mc if td[key] != mc[key]} == {"learner"}


@pytest.mark.parametrize("path", sorted(CONF.glob("preset/*/*.yaml")), ids=lambda path: path.stem)
def test_a_preset_is_named_after_real_options(path):
    groups = path.parent.name.removesuffix("_compiled").split("_")
    for group, option in zip(groups, path.stem.split("+"), strict=True):
        assert (CONF / group / f"{option}.yaml").exists()


def test_a_run_and_its_report_show_what_a_preset_set(cli):
    sweep = "-m game=connect4 learner=td,monte_carlo games=10 learner.parallel_games=10"
    for out in cli("train", *sweep.split(), "hydra.sweep.dir=s").out, cli("report", "runs=s").out:
        assert "preset/game_model/connect4+value_net sets model.hidden=[64,32] model.act" in out
        assert "preset/game_learner/connect4+td sets audit_every=5000 optimizer.lr=0.001 " in out
        assert "games=40000" not in out


def test_a_value_is_credited_to_the_preset_that_won():
    presets = config("game=connect4", "model=policy_value_net").presets
    assert presets["games"] == "preset/learner/alphazero"
    assert presets["optimizer.lr"] == "preset/game_learner/connect4+alphazero"
    assert config("game=cribbage", "model=peg_net").presets["epochs"].endswith("cribbage+peg_net")
    assert "optimizer.lr" not in config("game=connect4", "optimizer=sgd").presets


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
    assert config("model=ntuple").presets["optimizer.lr"] == "preset/model/ntuple"
    assert config("model=ntuple", "optimizer=sgd").optimizer == config("optimizer=sgd").optimizer
