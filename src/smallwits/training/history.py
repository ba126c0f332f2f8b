"""A run's history: a line of JSON with the format's version, and then one for each audit."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from smallwits.core.metrics import Metrics
from smallwits.core.run_files import EVENTS, HISTORY
from smallwits.training.checkpoint import FORMAT_VERSION
from smallwits.training.events import Record, read_summaries
from smallwits.training.writer import RunWriter

Curves: TypeAlias = dict[str, dict[int, float]]
"""By tag, then by step."""
SECONDS = "train/seconds"


class Curve(NamedTuple):
    steps: list[int]
    """The games or epochs done at each audit."""
    values: list[float]


class HistoryLogger:
    def __init__(
        self, writer: RunWriter, earlier: Path | None, events: list[Record], last_step: int
    ) -> None:
        """Carries on from the run in `earlier`, which may have logged past its checkpoint."""
        # The events stand in for any lines that are lost.
        rows = _event_rows(events) | _history_rows(earlier) if earlier else {}
        self.steps = sorted(step for step in rows if step <= last_step)
        lines = [_line({"step": step} | rows[step]) for step in self.steps]
        writer.replace(HISTORY, b"".join([_line({"format_version": FORMAT_VERSION}), *lines]))
        self.writer = writer

    def log(self, step: int, metrics: Metrics) -> None:
        self.writer.append(HISTORY, _line({"step": step} | metrics))


def is_foreign(history: Path) -> bool:
    return history.is_file() and not history.read_bytes().startswith(b'{"format_version"')


def read_curves(folder: Path) -> Curves:
    """As far as they can be read: the run may be writing, or the file damaged."""
    curves: Curves = defaultdict(dict)
    has_file = (folder / HISTORY).exists()  # Format 1 kept its curves in the events alone.
    rows = _history_rows(folder) if has_file else _event_rows(read_summaries(folder.glob(EVENTS)))
    for step, row in rows.items():
        for tag, value in row.items():
            curves[tag][step] = value
    return dict(curves)


def is_whole(curves: Curves, result: Mapping[str, Any]) -> bool:
    """Whether a finished run's curves have every audit. Format 1 does not say how many it made."""
    counter = "train/games" if "train/games" in result else "train/epochs"
    steps = curves.get(counter, {})
    ends = (result[counter] in curves[tag] for tag in result if tag in curves)
    return 0 in steps and all(ends) and len(steps) == result.get("audits", len(steps))


def _history_rows(folder: Path) -> dict[int, Metrics]:
    rows: dict[int, Metrics] = {}
    path = folder / HISTORY
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            row = json.loads(line)
            step = int(row.pop("step"))
            rows[step] = rows.get(step, {}) | {tag: float(value) for tag, value in row.items()}
    return rows


def _event_rows(events: list[Record]) -> dict[int, Metrics]:
    rows: dict[int, Metrics] = defaultdict(dict)
    for event, _ in events:
        for value in event.summary.value:
            if value.HasField("simple_value"):
                rows[event.step][value.tag] = value.simple_value
    return dict(rows)


def _line(row: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(row)}\n".encode()
