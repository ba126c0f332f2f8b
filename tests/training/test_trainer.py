import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import smallwits
from smallwits.evaluation import Auditor
from smallwits.learners.matchbox import Beads
from smallwits.training.progress import Progress
from smallwits.training.run import Run
from smallwits.training.writer import locked
from tests.runs import assert_same, curves, stored, wait_for

RESUMABLE = {
    "default": ("games", 1500, "audit_every=750"),
    "large_batch": ("games", 1500, "audit_every=750", "experiment=large_batch"),
    "matchbox": ("games", 1500, "audit_every=750", "model=matchbox"),
    "minibatches": (
        "epochs",
        2,
        "audit_every=2",
        "model=regressor",
        "folds=2",
        "learner.validation=0.1",
    ),
    "cribbage": (
        "epochs",
        1,
        "audit_every=1",
        "game=cribbage",
        "data.rows=3000",
        "evaluator.games=20",
        "evaluator.probe_games=20",
    ),
    "lbfgs": ("epochs", 4, "audit_every=4", "model=regressor", "optimizer=lbfgs"),
}


@pytest.mark.parametrize("name", RESUMABLE)
@pytest.mark.slow
def test_n_steps_and_n_more_equal_2n_in_weights_counters_and_curves(tmp_path, name):
    unit, n, *overrides = RESUMABLE[name]
    straight = smallwits.train(*overrides, f"{unit}={2 * n}", folder=tmp_path / "straight")
    halves = smallwits.train(*overrides, f"{unit}={n}", folder=tmp_path / "halves")
    smallwits.train(f"resume={halves.folder}", f"{unit}={2 * n}")
    assert_same(stored(halves.folder)["learner"], stored(straight.folder)["learner"])
    for tag, points in curves(straight.folder).items():
        # A closing figure has a point at each close.
        assert curves(halves.folder)[tag][len(points) == 1 :] == points
    assert halves.result | {"train/seconds": 0} == straight.result | {"train/seconds": 0}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.slow
def test_a_stopped_run_resumes_to_the_same_weights_and_curves(spawn, tmp_path, stop):
    # The audits fall inside rounds, so the run is stopped inside one.
    settings, folder = ["games=60000", "audit_every=3100", "scheduler=cosine"], tmp_path / "stopped"
    process = spawn("train", *settings, f"hydra.run.dir={folder}")
    wait_for(
        lambda: (
            (folder / "checkpoint.pt").exists()
            and "before_provisional" in stored(folder)["learner"]
        )
    )
    process.send_signal(stop)
    out, err = process.communicate()
    assert not (folder / "result.json").exists()
    if stop != signal.SIGKILL:
        assert process.returncode == 128 + stop
        assert "Stopped and saved" in out
        assert "Traceback" not in err

    smallwits.train(f"resume={folder}")
    straight = smallwits.train(*settings, folder=tmp_path / "straight").folder
    assert_same(stored(folder)["learner"], stored(straight)["learner"])
    assert curves(folder) == curves(straight)


def test_points_logged_after_the_last_checkpoint_are_not_doubled(tmp_path):
    folder = smallwits.train("games=500", "audit_every=500", folder=tmp_path).folder
    early = (folder / "checkpoint.pt").read_bytes()
    smallwits.train(f"resume={folder}", "games=1500")
    (folder / "checkpoint.pt").write_bytes(early)
    smallwits.train(f"resume={folder}", "games=1500")
    assert [step for step, _ in curves(folder)["audit/mistakes"]] == [0, 500, 1000, 1500]


@pytest.mark.slow
def test_ctrl_c_stops_a_whole_sweep(spawn, tmp_path):
    process = spawn("train", "-m", "seed=0,1", "hydra.sweep.dir=sweep")
    wait_for((tmp_path / "sweep/0/checkpoint.pt").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert not (tmp_path / "sweep/1").exists()


@pytest.mark.parametrize("compiled", ["true", "false"])
def test_a_nan_loss_stops_the_run_and_leaves_a_good_checkpoint(refusal, tmp_path, compiled):
    reckless = ["optimizer=sgd", "optimizer.lr=1e30", "optimizer.weight_decay=1"]
    line = refusal(
        "train", *reckless, f"compiled={compiled}", "learner.batch_size=64", "hydra.run.dir=run"
    )
    assert "NaN" in line
    assert "optimizer.lr" in line
    assert all(w.isfinite().all() for w in stored(tmp_path / "run")["learner"]["network"].values())


def test_the_result_is_flat_and_its_figures_are_the_ends_of_the_curves(short_run):
    result = json.loads((short_run / "result.json").read_text())
    assert not any(isinstance(value, dict) for value in result.values())
    assert {"format_version", "git_commit", "seed", "device", "version/torch"} <= result.keys()
    games = sum(result[f"selfplay/{name}"] for name in ("x_wins", "o_wins", "ties"))
    assert games == result["train/games"] == 2000
    for tag, points in curves(short_run).items():
        assert points[-1] == (2000, pytest.approx(result[tag]))
    tags = EventAccumulator(str(short_run)).Reload().Tags()
    assert tags["images"] == ["opening/moves", "audit/mistakes_by_move"]
    assert tags["tensors"] == ["config/text_summary"]


@pytest.mark.slow
def test_a_real_tensorboard_lists_a_sweep_with_curves_and_hparams(cli):
    sweep = ["-m", "encoding=signed,onehot", "seed=0,1", "games=1000", "hydra.sweep.dir=sweep"]
    assert cli("train", *sweep).code == 0
    assert cli("train", "resume=sweep/3", "games=1500").code == 0
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def get(path, body=None):
        request = Request(
            f"http://127.0.0.1:{port}/data/{path}",
            body and json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        try:
            return json.load(build_opener(ProxyHandler({})).open(request, timeout=30))
        except OSError:
            return {}

    def sessions():
        query = {"sliceSize": 9, "allowedStatuses": ["STATUS_UNKNOWN"]}
        groups = get("plugin/hparams/session_groups", query).get("sessionGroups", [])
        return groups if len(groups) == 4 and all(g.get("metricValues") for g in groups) else None

    # The fast loader would look for cloud credentials.
    arguments = ["--logdir=sweep", "--host=127.0.0.1", f"--port={port}", "--load_fast=false"]
    with subprocess.Popen([sys.executable, "-m", "tensorboard.main", *arguments]) as server:
        try:
            groups = wait_for(sessions)
            runs, curve = get("runs"), get("plugin/scalars/scalars?run=3&tag=audit/mistakes")
        finally:
            server.terminate()
    assert sorted(runs) == ["0", "1", "2", "3"]
    assert [step for _, step, _ in curve] == [0, 1000, 1500]
    assert sorted(group["hparams"]["games"] for group in groups) == [1000, 1000, 1000, 1500]
    settings = {(group["hparams"]["encoding"], group["hparams"]["seed"]) for group in groups}
    assert settings == {("signed", 0), ("signed", 1), ("onehot", 0), ("onehot", 1)}
    assert all("audit/mistakes" in {m["name"]["tag"] for m in g["metricValues"]} for g in groups)


def test_no_run_overwrites_another(cli, refusal, short_run, tmp_path):
    folder = shutil.copytree(short_run, tmp_path / "run")
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert "already holds a run" in refusal("train", "seed=1", "hydra.run.dir=run")
    assert "already holds a run" in refusal("evaluate", "agent=random", "hydra.run.dir=run")
    assert before.items() <= {file.name: file.read_bytes() for file in folder.iterdir()}.items()
    with locked(folder):
        assert "delete run/.lock" in refusal("train", "resume=run").replace(f"{tmp_path}/", "")
    for _ in range(2):
        cli("train", "games=1")
    assert len(list(tmp_path.glob("outputs/*/*"))) == 2


def test_a_users_own_config_file_is_not_overwritten(refusal, tmp_path):
    (tmp_path / "config.yaml").write_text("mine: true")
    assert "config.yaml of its own" in refusal("train", "games=1", "hydra.run.dir=.")
    assert (tmp_path / "config.yaml").read_text() == "mine: true"


def test_ctrl_c_in_the_closing_report_is_not_swallowed(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(Auditor, "report", lambda *_: signal.raise_signal(signal.SIGINT))
    assert cli("train", "-m", "seed=0,1", "games=1", "hydra.sweep.dir=sweep").code == 130
    assert not (tmp_path / "sweep/1").exists()


def test_a_run_stopped_between_audits_can_end_where_it_stands(cli, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", lambda *_: signal.raise_signal(signal.SIGINT))
        assert cli("train", "hydra.run.dir=run").code == 130
    cli("train", "resume=run", "games=1000")
    assert Run(tmp_path / "run").result["train/games"] == 1000


def test_resume_into_a_new_folder_leaves_the_original(cli, short_run, tmp_path):
    assert cli("train", f"resume={short_run}", "games=5", "hydra.run.dir=branch").code == 1
    assert cli("train", f"resume={short_run}", "games=2500", "hydra.run.dir=branch").code == 0
    assert Run(short_run).result["train/games"] == 2000
    assert [step for step, _ in curves(tmp_path / "branch")["train/games"]] == [0, 2000, 2500]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_run_moves_between_the_gpu_and_the_cpu(tmp_path):
    run = smallwits.train("experiment=large_batch", "device=cuda", "games=50500", folder=tmp_path)
    smallwits.train(f"resume={run.folder}", "device=cpu", "games=60500")
    smallwits.train(f"resume={run.folder}", "device=cuda", "games=200000")
    assert run.result["device"] == "cuda"
    assert smallwits.audit(smallwits.load_agent(run.folder)).mistakes < 200


class Fitful(smallwits.Learner):
    """It has a loss at every other step."""

    def __init__(self, game):
        self.game = game

    def step(self, limit):
        self.progress += 1
        return {"train/loss": 3.0} if self.progress % 2 else {}

    def agent(self):
        return smallwits.load_agent("random", self.game)

    def state_dict(self):
        return {}

    def load_state_dict(self, state):
        pass


def test_a_mean_is_over_the_steps_that_gave_the_metric(tmp_path):
    (tmp_path / "learner").mkdir()
    (tmp_path / "learner/fitful.yaml").write_text(f"_target_: {__name__}.Fitful")
    own = f"hydra.searchpath=[file://{tmp_path}]", "learner=fitful"
    assert smallwits.train(*own, "games=10", folder=tmp_path / "run").result["train/loss"] == 3


def test_seconds_are_wall_time_so_that_waiting_for_a_gpu_counts(monkeypatch, tmp_path):
    clock, step = SimpleNamespace(now=0.0), Beads.step

    def step_and_wait(learner, limit):
        clock.now += 100  # No CPU time passes.
        return step(learner, limit)

    keys = "game=hexapawn", "model=matchbox", "games=30", "audit_every=10"
    smallwits.train(*keys, folder=tmp_path / "first")  # Compiling is timed by the real clock.
    monkeypatch.setattr(Beads, "step", step_and_wait)
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    assert smallwits.train(*keys, folder=tmp_path / "run").result["train/seconds"] == 300
