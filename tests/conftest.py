import gc
import io
import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
import torch
import yaml
from hydra._internal.hydra import Hydra
from hypothesis import settings

import smallwits
from smallwits.cli import main
from smallwits.core.solver import values_of
from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.solvers import limits, tables
from smallwits.solvers.graph import state_graph

ROOT = Path(__file__).parents[1]
LONGEST_FIRST = (
    "experiments.py",
    "outside/",
    "web/",
    "training/",
    "cli/",
    "extensive/",
    "league/",
    "docs.py",
    "learners/",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # As the commands do.
yaml.SafeLoader = yaml.CSafeLoader  # Hydra reads dozens of files for each command.
torch.set_num_threads(1)
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # Tests already run side by side.
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts ignoring it.


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by mark.
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    # Workers take a file at a time. With the short files last, they finish together.
    items.sort(key=lambda item: [name not in item.nodeid for name in LONGEST_FIRST])


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def game():
    return TicTacToe()


@pytest.fixture(scope="session")
def graph(game):
    return state_graph(game)


@pytest.fixture(scope="session")
def solution(game, graph):
    """By node of the graph."""
    table = tables.table_of(game)
    values = values_of(table.move_scores(graph.states))
    return SimpleNamespace(move_values=values, optimal=table.optimal(graph.states))


@pytest.fixture
def table_folder(monkeypatch, tmp_path):
    """Where large tables are kept. It starts empty."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    tables.solved_once.cache_clear()
    yield tmp_path / "cache/smallwits/tables"
    tables.solved_once.cache_clear()


@pytest.fixture
def all_large(monkeypatch, table_folder):
    """Any new game object is then solved as a large one is: merged, in chunks, and stored."""
    monkeypatch.setattr(limits, "SMALL", 10)
    monkeypatch.setattr(limits, "MAX_POSITIONS", 50_000)
    monkeypatch.setattr(limits, "MOVES_AT_ONCE", 4000)
    return table_folder


@pytest.fixture(scope="session")
def outside_data():
    """Published data sets, which are not ours to ship."""
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the published data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def short_run(tmp_path_factory):
    """A value network that has barely started. Tests that change a run copy it first."""
    return smallwits.train("games=2000", folder=tmp_path_factory.mktemp("run")).folder


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, in an empty folder. Any other exception fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())  # A command may add that folder.

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["smallwits", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        capsys.readouterr()
        try:
            with pytest.MonkeyPatch.context() as patch:
                # Hydra composes twice, the first time only to find this key: a third of a command.
                if not any("hydra.mode" in argument for argument in sys.argv):
                    patch.setattr(Hydra, "get_mode", lambda *_, **__: None)
                main()
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        out, err = capsys.readouterr()
        return Outcome(1, out, err + code) if isinstance(code, str) else Outcome(code, out, err)

    return run


@pytest.fixture
def refusal(cli):
    """The one line with which a command refuses."""

    def run(*arguments):
        code, _, err = cli(*arguments)
        lines = [line for line in err.splitlines() if not line.startswith("Compiling")]
        assert code != 0
        assert len(lines) == 1, err
        assert lines[0].startswith("error: ")
        return lines[0]

    return run


@pytest.fixture
def spawn(tmp_path):
    """Starts `python -m src.COMMAND` as a process, in an empty folder."""
    started = []

    def start(command, *arguments):
        process = subprocess.Popen(
            [sys.executable, "-m", f"src.{command}", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()
