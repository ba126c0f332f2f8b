"""Whatever happens to a run, nothing is lost or misread, and the user gets one line."""

import json
import os
import resource
import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
from torch.utils.tensorboard import SummaryWriter

import smallwits
from smallwits.games.connect4 import Columns
from smallwits.optim.compiled import dense_kernels
from smallwits.training import signals, writer
from smallwits.training.job import learner_for
from smallwits.training.progress import Progress
from smallwits.training.run import Run
from smallwits.web import processes
from tests.runs import assert_same, stored, wait_for

EACH_FAILS = """
import sys
from smallwits.cli import main
for command in sys.argv[1:]:
    sys.argv[1:] = ["train", *command.split(), "hydra.run.dir=run"]
    try:
        main()
    except SystemExit as stop:
        print(stop.code, file=sys.stderr)
"""


def after_each_step(monkeypatch, act):
    monkeypatch.setattr(Progress, "advance", lambda *_: act())


def limited(tmp_path, kind, limit, *commands):
    """The lines of error from some `train`s under a ulimit. One process saves its start-up."""
    ended = subprocess.run(
        [sys.executable, "-c", EACH_FAILS, *commands],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr
    return [line for line in ended.stderr.splitlines() if not line.startswith("Compiling")]


def test_a_run_whose_folder_was_deleted_never_writes_over_the_next(
    refusal, monkeypatch, short_run, tmp_path
):
    def replace_the_folder():
        shutil.rmtree(tmp_path / "run")
        shutil.copytree(short_run, tmp_path / "run")

    after_each_step(monkeypatch, replace_the_folder)
    assert "was moved or deleted" in refusal("train", "games=500", "seed=1", "hydra.run.dir=run")
    now, then = (
        {f.name: f.read_bytes() for f in d.iterdir()} for d in (tmp_path / "run", short_run)
    )
    assert now == then


@pytest.mark.slow
def test_a_full_disk_gets_one_line_and_leaves_no_draft(tmp_path):
    (line,) = limited(tmp_path, resource.RLIMIT_FSIZE, 102_400, "model=matchbox games=1000")
    assert line.startswith("error: cannot write run/checkpoint.pt: File too large")
    assert not list(tmp_path.rglob("*.part"))


@pytest.mark.slow
def test_a_disk_that_fills_with_curves_gets_one_line(tmp_path):
    command = "game=hexapawn model=matchbox games=1000 audit_every=1"
    (line,) = limited(tmp_path, resource.RLIMIT_FSIZE, 102_400, command)
    assert line.startswith("error: cannot write run/events.out.tfevents.*: File too large")


@pytest.mark.skipif(bool(torch.version.cuda), reason="CUDA's libraries alone can pass this limit")
@pytest.mark.slow
def test_too_little_memory_gets_one_line(tmp_path):
    words = {
        "model=mlp_1000 model.hidden=[4400,4400] folds=100": "folds=100 needs over",
        "game=connect4 model=policy_value_net learner.batch_size=1000000": "batch_size=1000000 n",
        "model.hidden=[1052631] encoding.symmetry=false": "out of memory",
    }
    lines = limited(tmp_path, resource.RLIMIT_AS, 8_000_000 * 1024, *words)
    assert all(part in line for part, line in zip(words.values(), lines, strict=True))


def test_a_full_gpu_is_not_called_a_damaged_checkpoint(refusal, monkeypatch, short_run):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(torch.nn.Module, "load_state_dict", full)
    assert "out of memory" in refusal("analyze", f"agent={short_run}")


def test_loading_never_reseeds_a_gpu(monkeypatch, short_run):
    seeds = []
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seeds.append)
    smallwits.load_agent(short_run)
    assert seeds == []
    torch.manual_seed(3)
    assert seeds == [3]


def test_saving_waits_for_a_reader_as_it_must_on_windows(monkeypatch, tmp_path):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def busy_at_first(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", busy_at_first)
    with writer.locked(tmp_path) as held:
        held.replace("file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


@pytest.mark.slow
def test_a_resume_never_hides_a_damaged_history(cli, tmp_path):
    run = smallwits.train("games=1500", "audit_every=500", folder=tmp_path / "run")
    lines = (run.folder / "history.jsonl").read_text().splitlines()
    (run.folder / "history.jsonl").write_text("\n".join([*lines[:2], "{", *lines[3:]]))
    smallwits.train(f"resume={run.folder}", "games=2000")
    assert run.history["train/games"].steps == [0, 1000, 1500, 2000]
    assert "damaged or missing" in cli("report", "runs=run").out


def test_a_resume_leaves_a_users_own_events_alone(short_run, tmp_path):
    folder = shutil.copytree(short_run, tmp_path / "run")
    with SummaryWriter(folder, filename_suffix=".mine") as own:
        own.add_scalar("mine/elo", 5, 50_000)
    (file,) = folder.glob("*.mine")
    before = file.read_bytes()
    smallwits.train(f"resume={folder}", "games=2001")
    assert file.read_bytes() == before


def test_stop_uses_a_signal_that_windows_lets_a_job_catch(monkeypatch):
    monkeypatch.setattr(signal, "CTRL_BREAK_EVENT", 1, raising=False)
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 512, raising=False)
    server, job = (runpy.run_path(module.__file__) for module in (processes, signals))
    assert (server["STOP"], server["OWN_GROUP"]) == (1, 512)
    assert signal.SIGBREAK in job["STOPS"]


def test_connect_fours_encoding_copies_nothing_to_its_device_after_the_first_call(monkeypatch):
    game = smallwits.make_game("connect4")
    encoding, state = Columns(game), game.initial(2, "cpu")
    first = encoding(state)
    monkeypatch.setattr(torch, "tensor", None)
    monkeypatch.setattr(torch.Tensor, "new_tensor", None)
    assert torch.equal(encoding(state), first)


def test_the_history_is_plain_json(short_run):
    header, *rows = map(json.loads, (short_run / "history.jsonl").read_text().splitlines())
    assert header == {"format_version": 3}
    assert [row["step"] for row in rows] == [0, 2000]
    assert rows[-1]["train/loss"] == Run(short_run).result["train/loss"]


def test_ctrl_c_is_answered_at_once_and_a_second_quits(monkeypatch, capfd, tmp_path):
    said = []

    def press_twice():
        signal.raise_signal(signal.SIGINT)
        said.append(capfd.readouterr().err)
        signal.raise_signal(signal.SIGINT)
        pytest.fail("the step went on")

    after_each_step(monkeypatch, press_twice)
    with pytest.raises(KeyboardInterrupt):
        smallwits.train(folder=tmp_path)
    assert "Ctrl-C again quits" in said[0]
    assert sum(stored(tmp_path)["learner"]["tally"].values()) == 0


@pytest.mark.slow
def test_long_compiled_work_is_cut_into_calls_that_change_nothing(monkeypatch):
    def epoch():
        learner = learner_for("model=regressor")
        learner.step(1)
        return learner.state_dict()

    whole, calls, update = epoch(), [], dense_kernels.update_in_batches
    monkeypatch.setattr(dense_kernels, "WORK_PER_CALL", 10**7)
    monkeypatch.setattr(
        dense_kernels, "update_in_batches", lambda *a: calls.append(0) or update(*a)
    )
    assert_same(epoch(), whole)
    assert len(calls) > 3


@pytest.mark.slow
def test_under_submitit_a_job_outlives_sigterm_and_is_saved_and_requeued(spawn, tmp_path):
    sweep = ["-m", "games=100000", "audit_every=100000", "seed=5", "hydra.sweep.dir=sweep"]
    process = spawn(
        "train", *sweep, "hydra/launcher=submitit_local", "hydra.launcher.timeout_min=60"
    )
    wait_for((tmp_path / "sweep/0/checkpoint.pt").exists)
    family = psutil.Process(process.pid).children(recursive=True)
    (job,) = (child for child in family if "submitit.core._submit" in child.cmdline())
    os.kill(job.pid, signal.SIGTERM)
    os.kill(job.pid, signal.SIGUSR2)
    wait_for(lambda: sum(stored(tmp_path / "sweep/0")["learner"]["tally"].values()))
    assert not (tmp_path / "sweep/0/result.json").exists()
    assert process.wait(180) == 0, process.communicate()
    assert [Run(tmp_path / "sweep/0").result[key] for key in ("train/games", "seed")] == [1e5, 5]
    assert "Requeued job" in next(tmp_path.rglob("*log.out")).read_text()


def test_a_history_of_the_users_own_is_left_alone(refusal, tmp_path):
    (tmp_path / "history.jsonl").write_text("mine")
    assert "history.jsonl of its own" in refusal("train", "games=1", "hydra.run.dir=.")
    assert (tmp_path / "history.jsonl").read_text() == "mine"
