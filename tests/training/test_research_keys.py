"""Schedules, clipping, warm starts and snapshots, for every learner that has gradients."""

import shutil
from copy import deepcopy

import pytest
import torch

import smallwits
from benchmarks.measure import advance
from smallwits.reporting.collect import collect
from smallwits.training import progress
from smallwits.training.job import learner_for
from smallwits.training.run import Run
from tests.runs import assert_same, curves, stored

ROUNDS = "games=60 learner.parallel_games=20"
LEARNERS = {
    "td": f"{ROUNDS} learner.updates_per_round=4",
    "online_td": f"learner=online_td {ROUNDS}",
    "published": "experiment=published_value_net games=1500",
    "refutation": f"learner=refutation model.tuples=4 {ROUNDS} learner.batch_size=16",
    "correction": "learner=correction model.tuples=4 epochs=3 learner.self_play_epochs=3"
    " learner.games_per_epoch=4 learner.parallel_games=4",
    "dqn": f"learner=dqn {ROUNDS}",
    "ppo": f"learner=ppo {ROUNDS}",
    "reinforce": f"learner=reinforce {ROUNDS}",
    "alphazero": f"model=policy_value_net model.width=8 learner.simulations=2 {ROUNDS}",
    "supervised": "model=linear epochs=3 learner.batch_size=1000",
}
each_learner = pytest.mark.parametrize("keys", LEARNERS.values(), ids=LEARNERS)
QUICK = "games=3000", "audit_every=1000", "learner.updates_per_round=10"


def budget(keys):
    return next(int(k.partition("=")[2]) for k in keys.split() if k.startswith(("games", "epochs")))


def flat(learner):
    return torch.cat([part.flatten().float() for part in learner.network_state().values()])


@each_learner
def test_a_cosine_schedule_with_clipping_logs_its_rates_and_resumes_exactly(keys):
    new = "optimizer=adamw optimizer.lr=1e-3 scheduler=cosine learner.max_grad_norm=0.05"
    straight, cut, resumed = (learner_for(*keys.split(), *new.split()) for _ in range(3))
    steps = [straight.step(budget(keys) // 3) for _ in range(3)]
    # The cosine at 1/6, 1/2 and 5/6 of the way.
    assert [it["train/lr"] for it in steps] == pytest.approx([9.33e-4, 5e-4, 6.7e-5], rel=1e-3)
    assert steps[0]["train/grad_norm"] > 0
    assert straight.report().metrics["train/updates"] >= 3

    advance(cut, budget(keys) // 2)
    resumed.load_state_dict(deepcopy(cut.state_dict()))
    advance(resumed, budget(keys) - cut.progress)
    assert_same(resumed.state_dict(), straight.state_dict())


@pytest.mark.parametrize(("scheduler", "settings"), [("constant", 1), ("linear", 2)])
def test_a_report_sets_an_extended_run_apart_if_its_rates_differed(tmp_path, scheduler, settings):
    keys = *LEARNERS["td"].split()[1:], f"scheduler={scheduler}"
    whole = smallwits.train(*keys, "games=80", folder=tmp_path / "whole", quiet=True)
    part = smallwits.train(*keys, "games=40", folder=tmp_path / "part", quiet=True)
    smallwits.train(f"resume={part.folder}", "games=80", quiet=True)
    # With a constant rate the two are one run, which a report counts once.
    assert len(collect([tmp_path], needs_history=False)[0]) == settings
    assert torch.equal(flat(whole.learner()), flat(part.learner())) == (settings == 1)


class OwnAdam(torch.optim.Adam):
    pass


def test_a_users_optimizer_leaves_its_warm_up_after_a_resume():
    keys = f"{ROUNDS} optimizer._target_={__name__}.OwnAdam scheduler.warmup=0.3".split()
    stopped, resumed = learner_for(*keys), learner_for(*keys)
    assert stopped.step(20)["train/lr"] < 1e-4
    resumed.load_state_dict(stopped.state_dict())
    assert resumed.step(20)["train/lr"] == 1e-4


@each_learner
@pytest.mark.slow
def test_a_clipped_step_of_sgd_is_no_longer_than_the_rate_times_the_limit(keys):
    clipped = "optimizer=sgd", "optimizer.lr=1", "learner.max_grad_norm=1e-4"
    learner = learner_for(*keys.split(), *clipped)
    before = flat(learner)
    learner.step(1)
    assert (
        0 < (flat(learner) - before).norm() <= 1.01e-4 * learner.report().metrics["train/updates"]
    )


@each_learner
def test_a_warm_start_plays_as_its_source_does(graph, keys):
    source, warm = learner_for(*keys.split(), "seed=1"), learner_for(*keys.split())
    source.step(1)
    warm.warm_start(source.network_state())
    states = graph.states[:30]
    assert torch.equal(warm.agent().scores(states), source.agent().scores(states))
    assert warm.progress == 0


def test_a_warm_started_run_does_not_need_its_source_again(short_run, tmp_path):
    source = shutil.copytree(short_run, tmp_path / "source")
    keys = f"init_from={source}", "seed=5", *QUICK[1:]
    whole = smallwits.train(*keys, "games=2000", folder=tmp_path / "whole")
    part = smallwits.train(*keys, "games=1000", folder=tmp_path / "part")
    assert whole.history["audit/mistakes"].values[0] == Run(source).result["audit/mistakes"]
    shutil.rmtree(source)
    smallwits.train(f"resume={part.folder}", "games=2000")
    assert_same(stored(part.folder)["learner"], stored(whole.folder)["learner"])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("encoding=signed", "its 0.weight is [18, 18], and this run's is [18, 9]"),
        ("model=matchbox", "model=matchbox has none"),
        ("model=knn", "model=knn has none"),
    ],
)
def test_a_warm_start_that_does_not_fit_is_refused(refusal, short_run, tmp_path, keys, words):
    assert words in refusal("train", f"init_from={short_run}", keys)
    assert not [*tmp_path.rglob("checkpoint.pt")]


def test_a_warm_start_cannot_leak_into_cross_validation(refusal, tmp_path):
    source = smallwits.train("model=linear", "epochs=1", folder=tmp_path / "source").folder
    assert "held out" in refusal("train", "model=linear", "folds=2", f"init_from={source}")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("model=matchbox scheduler=cosine", "scheduler=cosine does not fit"),
        ("model=knn scheduler=cosine", "has no weights"),
        ("model=linear optimizer=lbfgs scheduler=linear", "finds its own step size"),
        ("scheduler.warmup=1", "less than 1"),
        ("learner.loss=l1", "'mse', 'rmse' or 'huber'"),
        ("model.activation=swish", "'silu'"),
    ],
)
def test_a_key_that_could_have_no_effect_is_refused(refusal, keys, words):
    assert words in refusal("train", *keys.split())


@pytest.mark.slow
def test_a_snapshot_is_the_run_as_it_was_and_can_be_named_wherever_a_run_can(cli, refusal):
    cli("train", *QUICK, "snapshots=true", "hydra.run.dir=run")
    cli("train", *QUICK, "games=1000", "hydra.run.dir=short")
    run = Run.at("run@1000")
    assert run.snapshot_steps() == [0, 1000, 2000, 3000]
    assert_same(run.load().learner, Run.at("short").load().learner)
    assert cli("analyze", "agent=run@1000").out == cli("analyze", "agent=short").out
    assert str(smallwits.audit(smallwits.load_agent(run))) == str(
        smallwits.audit(run.learner().agent())
    )
    assert cli("evaluate", "agent=run", "opponent=run@0", "games=10").code == 0
    assert cli("train", *QUICK, "init_from=run@2000").code == 0
    assert "choose 0, 1000, 2000 or 3000" in refusal("analyze", "agent=run@1500")
    assert "snapshots=true" in refusal("analyze", "agent=short@0")


@pytest.mark.slow
def test_resuming_a_snapshot_starts_a_new_run_and_leaves_the_old_one(cli, refusal, tmp_path):
    cli("train", *QUICK, "snapshots=true", "hydra.run.dir=run")
    files = {path: path.read_bytes() for path in (tmp_path / "run").rglob("*.*")}
    assert "already holds a run" in refusal("train", "resume=run@1000", "hydra.run.dir=run")
    assert cli("train", "resume=run@1000").code == 0
    assert files == {path: path.read_bytes() for path in files}
    (branch,) = tmp_path.glob("outputs/*/*")
    assert_same(stored(branch)["learner"], stored(tmp_path / "run")["learner"])
    assert curves(branch) == curves(tmp_path / "run")
    assert Run(branch).snapshot_steps() == [0, 1000, 2000, 3000]


def test_tensorboard_has_the_optimizers_curves_and_none_that_cannot_change(short_run):
    tags = curves(short_run).keys()
    assert tags >= {"train/lr", "train/grad_norm", "train/updates"}
    assert tags.isdisjoint({"audit/positions", "audit/game_value"})
    assert Run(short_run).result["audit/positions"] == 4520


@pytest.mark.parametrize(("budget", "said"), [(1000, "about 10 minutes more"), (100, None)])
def test_a_long_run_says_once_how_long_it_will_take(capsys, budget, said):
    shown = progress.Progress(0, budget, "games")
    for _ in range(5):
        shown.advance(5, seconds=3)
    out = capsys.readouterr().out
    assert out.count(said) == 1 if said else not out
