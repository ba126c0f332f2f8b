"""A run's curves, read back from its TensorBoard events."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event

from smallwits.run_files import EVENTS

Curves: TypeAlias = dict[str, dict[int, float]]
"""By tag, then by step."""
HEADER, CHECKSUM = struct.Struct("<QI"), 4


class Curve(NamedTuple):
    steps: list[int]
    """The games or epochs done at each audit."""
    values: list[float]


def read_curves(folder: Path) -> Curves:
    curves: Curves = defaultdict(dict)
    for file in sorted(folder.glob(EVENTS)):
        for event in _events(file.read_bytes()):
            for value in event.summary.value:
                if value.HasField("simple_value"):
                    curves[value.tag][event.step] = value.simple_value  # A resume's point wins.
    return dict(curves)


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
