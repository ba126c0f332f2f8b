"""Where people wait for one game, beside release 1, which is taken from git."""

import io
import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measure import ROOT, Comparison

RELEASE, TURNS = "f38c069", 3


def extract(commit: str, folder: Path) -> None:
    """That commit's source and config."""
    archive = subprocess.check_output(["git", "archive", commit, "src", "conf"], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def network_in(release: Path) -> Path:
    """Searches are timed with release 1's network, so that both sides have the same work."""
    return next(release.rglob("connect4_pretrained"))


def timings(checkout: Path, network: Path) -> dict[str, float]:
    command = [sys.executable, ROOT / "benchmarks/waits.py", network]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    return dict(json.loads(subprocess.check_output(command, env=environment)))


def comparisons() -> Iterator[Comparison]:
    with TemporaryDirectory() as release:
        extract(RELEASE, Path(release))
        sides, network = (ROOT, Path(release)), network_in(Path(release))
        turns = [[timings(side, network) for side in sides] for _ in range(TURNS)]
    for what in turns[0][0]:
        ours, theirs = (median(turn[what] for turn in side) for side in zip(*turns, strict=True))
        yield Comparison(what, ours, "release 1", theirs, "s")
