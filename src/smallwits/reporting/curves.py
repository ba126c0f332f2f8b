"""A run's curves, read back from its TensorBoard events."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event

from smallwits.evaluation import Metrics
from smallwits.run_files import EVENTS

Curves: TypeAlias = dict[str, dict[int, float]]
"""By tag, then by step."""
HEADER, CHECKSUM = struct.Struct("<QI"), 4
LOSING_LINES = {"safe_as_x": ["audit/losing_lines_x"], "safe_as_o": ["audit/losing_lines_o"]}
LOSING_LINES["unbeatable"] = [*LOSING_LINES["safe_as_x"], *LOSING_LINES["safe_as_o"]]
MILESTONES = [f"{kind}/{name}" for kind in ("first", "lapses") for name in LOSING_LINES]


def read_curves(folder: Path) -> Curves:
    curves: Curves = defaultdict(dict)
    for file in sorted(folder.glob(EVENTS)):
        for event in _events(file.read_bytes()):
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    curves[value.tag][event.step] = value.simple_value  # A resume's point wins.
    return dict(curves)


def milestones(curves: Curves) -> Metrics:
    """When the audit first found no losing line, and how often it found one again."""
    found: Metrics = {}
    for name, tags in LOSING_LINES.items():
        steps = sorted(curves.get(tags[0], {}))
        safe = [not any(curves[tag].get(step) for tag in tags) for step in steps]
        if any(safe):
            found[f"first/{name}"] = steps[safe.index(True)]
            if later := safe[safe.index(True) + 1 :]:
                found[f"lapses/{name}"] = later.count(False) / len(later)
    return found


def _events(data: bytes) -> Iterator[Event]:
    """TensorBoard's own reader checksums every picture in pure Python, at a second a run."""
    start = 0
    while start + HEADER.size <= len(data):
        body = start + HEADER.size
        end = body + HEADER.unpack_from(data, start)[0]
        if end > len(data):  # The run was killed while it wrote.
            return
        try:
            yield Event.FromString(data[body:end])
        except DecodeError:
            return
        start = end + CHECKSUM
