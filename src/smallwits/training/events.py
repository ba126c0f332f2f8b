"""TensorBoard's event files, record by record."""

import io
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from google.protobuf.message import DecodeError
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from smallwits.core.run_files import EVENTS

HEADER, CHECKSUM = struct.Struct("<QI"), 4
CONFIG_TAG, HEAD_BYTES = b"config/text_summary", 1000


class Record(NamedTuple):
    event: Event
    stored: bytes


def encoded(*events: Event) -> bytes:
    writer = RecordWriter(buffer := io.BytesIO())
    for event in events:
        writer.write(event.SerializeToString())
    return buffer.getvalue()


def own_files(folder: Path) -> list[Path]:
    """Ours start with the config. A user's own code may write others beside them."""
    return [file for file in folder.glob(EVENTS) if CONFIG_TAG in _head(file)]


def read_summaries(paths: Iterable[Path]) -> list[Record]:
    """In the order written, less those that a resume took back."""
    files = [records for path in paths if (records := list(_records(path)))]
    kept: list[Record] = []
    # By name, two files from the same second would sort by process id.
    for records in sorted(files, key=lambda records: records[0].event.wall_time):
        for record in records:
            if record.event.session_log.status == SessionLog.START:
                kept = [earlier for earlier in kept if earlier.event.step < record.event.step]
            elif record.event.HasField("summary"):
                kept.append(record)
    return kept


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _records(file: Path) -> Iterator[Record]:
    """TensorBoard's own reader checksums every picture in pure Python, at a second a run."""
    data, start = file.read_bytes(), 0
    while start + HEADER.size <= len(data):
        body = start + HEADER.size
        end = body + HEADER.unpack_from(data, start)[0] + CHECKSUM
        if end > len(data):  # The run was killed while it wrote.
            return
        try:
            yield Record(Event.FromString(data[body : end - CHECKSUM]), data[start:end])
        except DecodeError:
            return
        start = end
