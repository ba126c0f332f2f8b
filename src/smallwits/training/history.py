"""A run's history.jsonl: a line of JSON with the format's version, then a line for each audit."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from smallwits.core.metrics import Metrics
from smallwits.core.run_files import FORMAT_VERSION, HISTORY
from smallwits.training import migrate
from smallwits.training.writer import RunWriter

Curves: TypeAlias = dict[str, dict[int, float]]
"""The training curves, as {metric name: {step: value}}."""
SECONDS = "train/seconds"


class Curve(NamedTuple):
    steps: list[int]
    """The games or epochs done at each audit."""
    values: list[float]


class HistoryLogger:
    def __init__(self, writer: RunWriter, earlier: Path | None, last_step: int) -> None:
        """Starts the history file. A resume copies the rows in `earlier` up to `last_step`."""
        rows = _read_rows(earlier) if earlier else {}
        lines = [_line({"step": step} | rows[step]) for step in sorted(rows) if step <= last_step]
        writer.replace(HISTORY, b"".join([_line({"format_version": FORMAT_VERSION}), *lines]))
        self.writer = writer

    def log(self, step: int, metrics: Metrics) -> None:
        self.writer.append(HISTORY, _line({"step": step} | metrics))


def is_foreign(history: Path) -> bool:
    """Whether the file exists and some other program wrote it."""
    return history.is_file() and not history.read_bytes().startswith(b'{"format_version"')


def read_curves(folder: Path) -> Curves:
    """Reads a run's curves from its history, skipping any half-written or damaged line."""
    curves: Curves = defaultdict(dict)
    for step, row in _read_rows(folder).items():
        for tag, value in row.items():
            curves[tag][step] = value
    return dict(curves)


def is_whole(curves: Curves, result: Mapping[str, Any]) -> bool:
    """Whether the curves have the first audit, the last, and as many as result.json counts."""
    counter = "train/games" if "train/games" in result else "train/epochs"
    steps = curves.get(counter, {})
    ends = (result[counter] in curves[tag] for tag in result if tag in curves)
    return 0 in steps and all(ends) and len(steps) == result.get("audits", len(steps))


def _read_rows(folder: Path) -> dict[int, Metrics]:
    if not (folder / HISTORY).exists():
        return migrate.history_rows(folder)
    rows: dict[int, Metrics] = {}
    for line in (folder / HISTORY).read_bytes().splitlines():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            row = json.loads(line)
            step = int(row.pop("step"))
            rows[step] = rows.get(step, {}) | {tag: float(value) for tag, value in row.items()}
    return rows


def _line(row: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(row)}\n".encode()
