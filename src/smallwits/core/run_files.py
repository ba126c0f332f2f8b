"""The files in a run's folder. This imports no PyTorch, so that a sweep starts quickly."""

from pathlib import Path

FORMAT_VERSION = 3
"""Stored in the checkpoint, the history and the result. See training/migrate.py."""
CHECKPOINT, CONFIG, RESULT = "checkpoint.pt", "config.yaml", "result.json"
HISTORY, LOCK = "history.jsonl", ".lock"
EVENTS = "events.out.tfevents.*"
SNAPSHOTS = "snapshots"
"""A folder with the checkpoint of each audit, named by its step: 20000.pt."""
FAILURE_NOTE = "failed.txt"
"""Where a job of a sweep leaves its error."""


def short_path(path: Path) -> Path:
    """The path relative to the working folder if it lies inside it, and absolute otherwise."""
    path = path.absolute()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
