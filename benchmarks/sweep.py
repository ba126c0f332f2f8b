"""Times a sweep of twenty default runs in parallel against the same sweep run serially."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Comparison, command

JOBS = 20


def sweep(launcher: str) -> tuple[float, list[dict[str, object]]]:
    with TemporaryDirectory() as folder:
        where = f"hydra/launcher={launcher}", f"hydra.sweep.dir={folder}"
        seconds, _ = command("train", "-m", f"seed=range({JOBS})", *where)
        files = (Path(folder, str(job), "result.json") for job in range(JOBS))
        return seconds, [json.loads(file.read_text()) | {"train/seconds": 0} for file in files]


def comparisons() -> Iterator[Comparison]:
    (parallel, results), (serial, expected) = sweep("joblib"), sweep("basic")
    if results != expected:
        sys.exit("error: the parallel sweep's results differ from the serial one's")
    yield Comparison(f"{JOBS}-job sweep on {os.cpu_count()} cores", parallel, "serial", serial, "s")
