"""The names of a run's folder and files. It loads without PyTorch, as a sweep's parent must."""

from pathlib import Path

CHECKPOINT, CONFIG, RESULT = "checkpoint.pt", "config.yaml", "result.json"
HISTORY, LOCK = "history.jsonl", ".lock"
EVENTS = "events.out.tfevents.*"
FAILURE_NOTE = "failed.txt"
"""Where a job of a sweep leaves its error."""


def short_path(path: Path) -> Path:
    """From the working folder, if it lies under that."""
    path = path.absolute()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
