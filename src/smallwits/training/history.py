"""A run's history: a line of JSON with the format's version, and then one for each audit."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from smallwits.core.metrics import Metrics
from smallwits.run_files import HISTORY
from smallwits.training.checkpoint import FORMAT_VERSION
from smallwits.training.events import read_summaries
from smallwits.training.writer import RunWriter

Curves: TypeAlias = dict[str, dict[int, float]]
"""By tag, then by step."""


class Curve(NamedTuple):
    steps: list[int]
    """The games or epochs done at each audit."""
    values: list[float]


class HistoryLogger:
    def __init__(self, writer: RunWriter, earlier: Path | None, last_step: int) -> None:
        """Carries on from the run in `earlier`, which may have logged past its checkpoint."""
        rows = _rows(earlier) if earlier else {}
        lines = [_line({"step": step} | row) for step, row in rows.items() if step <= last_step]
        writer.replace(HISTORY, b"".join([_line({"format_version": FORMAT_VERSION}), *lines]))
        self.writer = writer

    def log(self, step: int, metrics: Metrics) -> None:
        self.writer.append(HISTORY, _line({"step": step} | metrics))


def read_curves(folder: Path) -> Curves:
    """As far as they can be read: the run may be writing, or the file damaged."""
    curves: Curves = defaultdict(dict)
    for step, row in _rows(folder).items():
        for tag, value in row.items():
            curves[tag][step] = value
    return dict(curves)


def is_whole(curves: Curves, final: Metrics) -> bool:
    """Whether every curve of a finished run is there from its start to its end."""
    counter = "train/games" if "train/games" in final else "train/epochs"
    ends = (final[counter] in curves[tag] for tag in final if tag in curves)
    return 0 in curves.get(counter, ()) and all(ends)


def _rows(folder: Path) -> dict[int, Metrics]:
    rows: dict[int, Metrics] = defaultdict(dict)
    if (folder / HISTORY).exists():
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            for line in (folder / HISTORY).read_bytes().splitlines()[1:]:
                row = json.loads(line)
                step = int(row.pop("step"))
                rows[step] |= {tag: float(value) for tag, value in row.items()}
    else:  # Format 1 kept its curves in TensorBoard's events alone.
        for event, _ in read_summaries(folder):
            scalars = (value for value in event.summary.value if value.HasField("simple_value"))
            rows[event.step] |= {value.tag: value.simple_value for value in scalars}
    return rows


def _line(row: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(row)}\n".encode()
