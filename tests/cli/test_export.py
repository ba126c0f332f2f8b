"""An export is written whole or not at all, and never over another file."""

import os
import resource
from contextlib import contextmanager

import pytest

from smallwits.cli import export

PATHS = "moves.txt", "agent.html", "agent.onnx"


def keys(path, run):
    return [f"path={path}", *([] if path.endswith(".txt") else [f"agent={run}"])]


@contextmanager
def room_for(size):
    """A write past so many bytes fails part of the way, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def no_work(monkeypatch):
    for name in "load_consented", "solved_moves":
        monkeypatch.setattr(export, name, lambda *_, **__: pytest.fail("the work was started"))


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.slow
def test_a_full_disk_gets_one_line_and_leaves_no_file(cli, refusal, short_run, tmp_path, path):
    # First with room, so that nothing is left to compile and cache.
    assert f" {path}" in cli("export", *keys(path, short_run)).out
    assert [file.name for file in tmp_path.iterdir()] == [path]
    (tmp_path / path).unlink()
    with room_for(1000):
        line = refusal("export", *keys(path, short_run))
    assert line == f"error: cannot write {path}: File too large; choose another path="
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("path", PATHS)
def test_a_missing_folder_is_refused_before_the_work(refusal, no_work, path):
    assert "there is no folder missing;" in refusal("export", *keys(f"missing/{path}", "random"))


def test_a_name_that_the_disk_cannot_hold_is_refused_before_the_work(refusal, no_work):
    assert "File name too long" in refusal("export", f"path={'a' * 300}.txt")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_an_unwritable_folder_is_refused_before_the_work(refusal, no_work, tmp_path):
    (tmp_path / "locked").mkdir(mode=0o555)
    assert "Permission denied" in refusal("export", "path=locked/moves.txt")


def test_a_file_that_appears_during_the_work_is_kept(refusal, monkeypatch, tmp_path):
    solve, path = export.solved_moves, tmp_path / "moves.txt"
    monkeypatch.setattr(
        export, "solved_moves", lambda game: path.write_text("mine") and solve(game)
    )
    assert "already exists" in refusal("export", "game=hexapawn")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
