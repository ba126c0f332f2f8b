import shlex
import shutil

import pytest
import torch

import smallwits
from smallwits.cli import COMMANDS
from smallwits.config.compose import compose
from smallwits.config.option_files import CONF
from smallwits.training.job import run_config_of
from tests.runs import stored

TINY = ["games=40", "epochs=1"]
BOARD_EXPERIMENTS = [
    f.stem for f in CONF.glob("experiment/*.yaml") if "override /game" not in f.read_text()
]


@pytest.mark.parametrize("encoding", ["signed", "onehot"])
@pytest.mark.parametrize("optimizer", ["amsgrad", "adam", "sgd"])
@pytest.mark.parametrize("learner", ["td", "monte_carlo"])
def test_every_combination_runs(tmp_path, encoding, optimizer, learner):
    groups = [f"encoding={encoding}", f"optimizer={optimizer}", f"learner={learner}"]
    assert smallwits.train(*groups, *TINY, folder=tmp_path).result["train/loss"] > 0
    width = {"signed": 9, "onehot": 18}[encoding]
    shapes = [list(w.shape) for w in stored(tmp_path)["learner"]["network"].values()][::2]
    assert shapes == [[18, width], [9, 18], [9, 9], [1, 9]]


@pytest.mark.slow
def test_every_network_runs_with_either_kind_of_learner(cli, tmp_path):
    sweep = ["model=value_net,mlp_1000,regressor", "learner=td,supervised"]
    assert cli("train", "-m", *sweep, *TINY).code == 0
    assert len(list(tmp_path.rglob("result.json"))) == 6


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (
            "model=matchbox learner=td",
            "; choose model=conv, line_net, linear, mlp, mlp_1000, ntuple, peg_net,"
            " policy_value_net, regressor or value_net, or learner=beads",
        ),
        (
            "learner=beads",
            "model=value_net does not fit learner=beads; choose model=matchbox, or learner=",
        ),
        (
            "model=matchbox encoding=signed",
            "encoding=signed does not fit learner=beads; choose encoding=none",
        ),
        ("model=knn learner=td", "model=knn does not fit learner=td"),
        ("model=knn optimizer=adam", "leave out optimizer"),
        ("optimizer=lbfgs", "choose optimizer=amsgrad, adam or sgd"),
        ("encoding=rank_counts", "or encoding=lines, onehot, planes, signed or symbols"),
        ("game=cribbage encoding=onehot", "or encoding=card_features or rank_counts"),
        ("game=cribbage learner=td", "or learner=supervised"),
        ("model=linear optimizer=rmsprop optimizer.lr=1e39", "the optimizer failed"),
        ("folds=10", "learner=td has no data set"),
        ("data.path=moves.txt", "unknown key data"),
        ("model=knn folds=1", "folds=1 is not valid"),
        ("model=matchbox model.beads=0", "model.beads=0 is not valid"),
        ("model=matchbox learner.seat=x", "needs learner.opponent"),
        ("evaluator=null", "evaluator=null is not an option; choose audit, greedy_match or pos"),
        ("model=5", "model=5 is not an option"),
        ("game.large=true", "large = True in your game's class"),
        ("~game", "game is missing"),
        ("model=matchbox encoding.symmetry=true", "did you mean model.symmetry"),
        ("model=matchbox +encoding.symmetry=true", "the encoding has settings but no class"),
    ],
)
def test_a_combination_that_makes_no_sense_gets_the_valid_choices(refusal, overrides, words):
    assert words in refusal("train", *overrides.split())


@pytest.mark.parametrize("name", sorted(BOARD_EXPERIMENTS))
@pytest.mark.slow
def test_every_experiment_runs_and_its_agent_loads(tmp_path, name):
    run = smallwits.train(f"experiment={name}", *TINY, folder=tmp_path)
    assert smallwits.audit(smallwits.load_agent(tmp_path)).mistakes == run.result["audit/mistakes"]


def test_the_published_value_recipe_turns_every_addition_off():
    recipe = run_config_of(compose("train", ["experiment=published_value_net"])).flat()
    published = {
        "games": 1_000_000,
        "encoding": "onehot",
        "encoding.mover_view": False,
        "encoding.symmetry": False,
        "learner.target": "result",
        "learner.exploration": 0.5,
        "learner.discount": 1,
        "learner.finished_by_rules": False,
        "learner.update_per_error": None,
        "learner.batch_size": 1,
        "optimizer.amsgrad": True,
        "optimizer.lr": 1e-4,
    }
    assert {key: recipe[key] for key in published} == published


def test_the_commands_that_it_suggests_work(cli):
    out = cli("train", "game=tictactoe", "model=value_net", *TINY, "hydra.run.dir=données (1)").out
    assert "by the compiled routine" in out
    assert "It can be beaten" in out
    assert "tensorboard --logdir 'données (1)'" in out
    play = shlex.split(out.partition("Play it:")[2])
    assert "You are X" in cli(*play[1:]).out


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("gmes=5", "unknown key gmes; did you mean games?"),
        ("+gmes=5", "unknown key gmes; did you mean games?"),
        ("encodng=signed", "did you mean encoding?"),
        ("optimizer.rl=1", "unknown key optimizer.rl"),
        ("+learner.explore=1", "did you mean learner.exploration?"),
        ("encoding=twohot", "encoding=twohot is not known; choose "),
        ("experiment=publshed", "published_value_net"),
        ("~encoding", "encoding=none does not fit learner=td; choose encoding="),
        ("games=-5", "games=-5 is not valid: it should be greater than or equal to 1"),
        ("games=true", "games=true is not valid"),
        ("games=2.5", "games=2.5 is not valid"),
        ("seed=abc", "seed=abc is not valid: it should be a valid integer"),
        ("seed=0,1", "add -m to sweep"),
        ("games", "write key=value"),
        ("games=${nothing}", "nothing"),
        ("learner.exploration=2", "less than or equal to 1"),
        ("optimizer.lr=-1", "Invalid learning rate: -1.0"),
        ("optimizer.lr=nan", "finite"),
        ("model.activation=swish", "'tanh', 'relu'"),
        ("model.hidden=[0]", "model.hidden=[0] is not valid"),
        ("device=gpu", "choose cpu, cuda"),
        ("resume=nowhere", "there is no checkpoint.pt in nowhere"),
        ("hydra.run.dir=/dev/null/run", "cannot use /dev/null"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_run(refusal, tmp_path, override, words):
    assert words in refusal("train", override)
    assert not list(tmp_path.glob("outputs/*/*"))


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_gets_one_line(refusal):
    assert "use device=cpu" in refusal("train", "device=cuda")


def test_a_mistyped_key_in_an_experiment_file_is_refused(refusal, tmp_path):
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/typo.yaml").write_text(
        "# @package _global_\nlearner: {discont: 1}"
    )
    assert "learner.discount?" in refusal("train", "--config-dir", "mine", "experiment=typo")


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("model.hidden=[4]", "model.hidden=[18,9,9]"),
        ("encoding=signed", "encoding=onehot"),
        ("seed=1", "seed=0"),
        ("model.beads=5", "a resume cannot change model.beads"),
        ("experiment=large_batch", "cannot make it large_batch"),
        ("games=10", "already at 2,000 games"),
    ],
)
def test_a_resume_cannot_change_the_run(refusal, short_run, tmp_path, override, words):
    shutil.copytree(short_run, tmp_path / "run")
    assert words in refusal("train", "resume=run", override)
    assert (tmp_path / "run/result.json").exists()


def test_a_budget_that_does_not_apply_is_pointed_out(cli):
    assert "games= has no effect" in cli("train", "model=knn", "games=5").out


def test_an_experiments_optimizer_is_dropped_for_a_model_with_no_weights(cli):
    assert cli("train", "experiment=published_classifier", "model=knn", "epochs=1").code == 0


def test_a_resume_may_repeat_the_original_command(cli):
    original = ["train", "model=value_net", "encoding=signed", "optimizer.lr=0.01", "seed=4"]
    cli(*original, "games=10", "hydra.run.dir=007")
    assert "20 games:" in cli(*original, "games=20", "resume=007").out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, monkeypatch, command):
    if command != "train":  # Only its help lists the groups, which Hydra takes seconds to find.
        monkeypatch.setattr("hydra._internal.hydra.Hydra.list_all_config_groups", lambda _: [])
    assert command in cli("--help").out
    assert "Change any of these with key=value" in cli(command, "--help").out


def test_an_unknown_command_gets_the_choices(refusal):
    assert "choose train" in refusal("trian")
