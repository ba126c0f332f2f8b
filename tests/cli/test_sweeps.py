import shutil
import signal
import sqlite3
from contextlib import closing

import filelock
import pytest
import yaml

from smallwits.training.run import Run
from tests.runs import assert_same, stored, wait_for

SWEEP = ["-m", "model=matchbox", "seed=0,1,2,3", "games=600000", "audit_every=150000"]


@pytest.mark.slow
def test_a_parallel_sweep_killed_and_run_again_equals_a_serial_one(cli, spawn, tmp_path):
    parallel = [
        *SWEEP,
        "hydra/launcher=joblib",
        "hydra.launcher.n_jobs=2",
        "hydra.sweep.dir=parallel",
    ]
    process = spawn("train", *parallel)
    wait_for((tmp_path / "parallel/2/checkpoint.pt").exists)
    process.send_signal(signal.SIGKILL)
    process.communicate(timeout=60)  # The pipes close only when the workers have gone too.
    for lock in tmp_path.glob("parallel/*/.lock"):
        filelock.FileLock(lock).acquire(timeout=0).lock.release()
    finished = {file: file.stat().st_mtime_ns for file in tmp_path.glob("parallel/*/result.json")}
    assert 0 < len(finished) < 4

    again = spawn("train", *parallel)
    out, err = again.communicate()
    assert again.returncode == 0, err
    assert out.count("Already finished") == len(finished)
    assert all(file.stat().st_mtime_ns == then for file, then in finished.items())
    cli("train", *SWEEP, "hydra.sweep.dir=serial")
    for job in "0123":
        assert_same(*(stored(tmp_path / kind / job)["learner"] for kind in ("parallel", "serial")))


@pytest.mark.slow
def test_a_failed_job_does_not_stop_the_rest_and_the_report_names_it(cli):
    code, _, err = cli("train", "-m", "games=10,-5,20", "hydra.sweep.dir=sweep")
    assert code == 1
    assert "error: job 1: games=-5 is not valid" in err
    assert "Traceback" not in err
    out = cli("report", "runs=sweep").out
    assert "games=10 " in out
    assert "games=20 " in out
    assert "sweep/1: failed: games=-5: games=-5 is not valid" in out


@pytest.mark.parametrize("change", ["seed=1", "games=20", "optimizer.lr=0.1"])
def test_without_a_plan_a_job_refuses_a_folder_that_holds_another(cli, tmp_path, change):
    sweep = ["train", "-m", "games=10", "hydra.sweep.dir=sweep"]
    cli(*sweep)
    (tmp_path / "sweep/multirun.yaml").unlink()
    before = (tmp_path / "sweep/0/checkpoint.pt").read_bytes()
    code, _, err = cli(*sweep, change)
    assert code == 1
    assert f"holds a run with {change.partition('=')[0]}=" in err
    assert (tmp_path / "sweep/0/checkpoint.pt").read_bytes() == before


QUICK = "-m", "game=hexapawn", "model=matchbox", "games=10", "hydra.sweep.dir=sweep"
TUNING = "hydra/sweeper=optuna", "hydra.sweeper.n_jobs=1", "objective=audit/mistakes"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("seeds", ["seed=0,1", "experiment=two_seeds --config-dir mine"])
def test_a_sweep_ends_with_the_command_that_reports_it(cli, tmp_path, seeds):
    (options := tmp_path / "mine/experiment").mkdir(parents=True)
    (options / "two_seeds.yaml").write_text(
        "# @package _global_\nhydra: {sweeper: {params: {seed: '0,1'}}}"
    )
    out = cli("train", *QUICK, *seeds.split()).out
    assert out.count("report runs=") == 1
    assert out.endswith("smallwits report runs=sweep\n")


@pytest.fixture
def stopped(cli, tmp_path):
    """A sweep of two seeds, of which the second never started."""
    assert cli("train", *QUICK, "seed=0,1").code == 0
    shutil.rmtree(tmp_path / "sweep/1")
    return tmp_path / "sweep"


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("seed=0,5", "whose job 1 has seed=1, not 5;"),
        ("seed=0", "which has 2 jobs, not 1;"),
        ("seed=0,1 learner.win=3,4", "whose job 1 has seed=1, not 0;"),
        ("seed=0,1 learner.win=4", "whose job 0 has no learner.win=4;"),
        ("learner.win=3,4", "whose job 0 has seed=0, which this command leaves out;"),
        (f"seed=0,1 {' '.join(TUNING)}", "hydra/sweeper=basic, not optuna;"),
    ],
)
@pytest.mark.slow
def test_another_sweep_is_refused_whole_in_a_stopped_ones_folder(refusal, stopped, other, words):
    before = contents(stopped)
    assert words in refusal("train", *QUICK, *other.split())
    assert contents(stopped) == before


def test_another_command_is_refused_in_a_stopped_sweeps_folder(refusal, stopped):
    line = refusal("evaluate", "-m", "agent=random", "seed=0,1", "hydra.sweep.dir=sweep")
    assert "command=train, not evaluate" in line
    assert not (stopped / "1").exists()


@pytest.mark.parametrize(
    ("again", "seeds"),
    [("seed=0,1", [0, 1]), ("seed=range(3)", [0, 1, 2]), ("learner.win=3 seed=0,1", [0, 1])],
    ids=["the same", "more seeds", "a default spelled out"],
)
@pytest.mark.slow
def test_a_stopped_sweep_is_finished_by_its_own_jobs(cli, stopped, again, seeds):
    code, out, err = cli("train", *again.split(), *QUICK)
    assert code == 0, err
    assert out.count("Already finished") == 1
    assert [Run(path.parent).result["seed"] for path in sorted(stopped.glob("*/res*"))] == seeds


@pytest.mark.parametrize("slip", ["sed=0,1", "seed=-1,-2,-3", "seed=0,-1"])
@pytest.mark.slow
def test_a_sweep_with_a_slip_is_corrected_in_the_same_folder(cli, tmp_path, slip):
    assert cli("train", *QUICK, slip).code == 1
    assert cli("train", *QUICK, "seed=0,1").code == 0
    assert Run(tmp_path / "sweep/1").result["seed"] == 1


@pytest.mark.slow
def test_a_tunings_folder_takes_more_trials_and_no_other_sweep(cli, refusal, tmp_path):
    tuning, space = ("train", *QUICK, *TUNING), "learner.win=range(1,50)"
    assert cli(*tuning, space, "hydra.sweeper.n_trials=1").code == 0
    before = contents(tmp_path / "sweep")
    assert "learner.win=range(1,50), not range(1,9)" in refusal(*tuning, "learner.win=range(1,9)")
    assert "hydra/sweeper=optuna, not basic" in refusal("train", *QUICK, "seed=0,1")
    assert contents(tmp_path / "sweep") == before
    assert cli(*tuning, space, "hydra.sweeper.n_trials=2").out.count("Already finished") == 1
    assert (tmp_path / "sweep/1/result.json").exists()
    assert "never started" not in cli("report", "runs=sweep", "formats=[png]").out


def test_optuna_stores_its_study(cli, tmp_path):
    storage = "hydra.sweeper.storage=sqlite:///study.db", "hydra.sweeper.n_trials=2"
    assert cli("train", *QUICK, *TUNING, *storage, "learner.win=range(1,50)").code == 0
    with closing(sqlite3.connect(tmp_path / "study.db")) as study:
        values = study.execute("select value from trial_values order by trial_id").fetchall()
    assert values == [(Run(tmp_path / f"sweep/{job}").result["audit/mistakes"],) for job in "01"]


@pytest.mark.parametrize(
    ("storage", "words"),
    [
        ("study.db", "Could not parse"),
        ("sqlite:///missing/study.db", "unable to open"),
        ("sqlite+pysqlcipher:///study.db", "No module named"),
    ],
)
def test_a_storage_that_cannot_be_used_gets_one_line(refusal, storage, words):
    keys = f"hydra.sweeper.storage='{storage}'", "learner.win=range(1,50)"
    assert words in refusal("train", *QUICK, *TUNING, *keys)


def test_a_sweep_refuses_a_command_that_drops_a_key(cli):
    cli("train", "-m", "games=10", "optimizer.lr=0.1", "hydra.sweep.dir=sweep")
    assert "optimizer.lr=0.1" in cli("train", "-m", "games=10", "hydra.sweep.dir=sweep").err


def test_a_repeated_sweep_keeps_its_stored_config_when_a_default_has_changed(cli, tmp_path):
    sweep = ["train", "-m", "games=10", "hydra.sweep.dir=sweep"]
    cli(*sweep)
    (tmp_path / "sweep/0/result.json").unlink()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/presets.yaml").write_text("learner=td: {learner.discount: 0.5}")
    code, out, _ = cli("train", "--config-dir", "mine", *sweep[1:])
    assert code == 0
    assert "keeps its own learner.discount=0.8" in out
    assert stored(tmp_path / "sweep/0")["recipe"]["learner"]["discount"] == 0.8
    assert (tmp_path / "sweep/0/result.json").exists()


@pytest.mark.slow
def test_optuna_tunes_for_the_objective(spawn, tmp_path):
    keys = "-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=3", "hydra.sweep.dir=tuned"
    space = "optimizer.lr=tag(log,interval(1e-5,1e-2))", "games=500"
    process = spawn("train", *keys, *space, "objective=audit/mistakes")
    assert not process.wait(), process.stderr.read()
    best = yaml.safe_load((tmp_path / "tuned/optimization_results.yaml").read_text())
    runs = [Run(tmp_path / f"tuned/{job}") for job in range(3)]
    winner = min(runs, key=lambda run: run.result["audit/mistakes"])
    assert best["best_value"] == winner.result["audit/mistakes"]
    assert best["best_params"]["optimizer.lr"] in [
        run.read_config().optimizer["lr"] for run in runs
    ]


def test_tuning_without_an_objective_gets_one_line(refusal):
    assert "add objective=" in refusal("train", "-m", "hydra/sweeper=optuna", "seed=range(3)")


def test_a_sweep_of_matches_is_not_taken_for_one_on_another_board(cli):
    sweep = "evaluate", "-m", "agent=random", "game=connect4", "game.rows=2", "hydra.sweep.dir=s"
    assert cli(*sweep, "games=2", "game.columns=4").code == 0
    assert "Already finished" in cli(*sweep, "games=2", "game.columns=4").out
    assert cli(*sweep, "games=2", "game.columns=5").code == 1
