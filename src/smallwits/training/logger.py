"""What a run writes for TensorBoard."""

import time
from pathlib import Path
from textwrap import indent

import numpy as np
from PIL.Image import Image
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from torch.utils.tensorboard import summary

from smallwits.config.run_config import RunConfig
from smallwits.core.metrics import Metrics
from smallwits.core.run_files import EVENTS
from smallwits.training.events import Record, encoded
from smallwits.training.run import config_text
from smallwits.training.writer import RunWriter


class TensorBoardLogger:
    """A resume moves the earlier events to a new file, as TensorBoard keeps the first HParams."""

    def __init__(
        self,
        writer: RunWriter,
        config: RunConfig,
        files: list[Path],
        events: list[Record],
        last_step: int,
    ) -> None:
        settings = summary.text("config", indent(config_text(config), "    ")), _hparams(config)
        outdated = {value.tag for setting in settings for value in setting.value}
        kept = [
            stored
            for event, stored in events
            if event.step <= last_step and outdated.isdisjoint(v.tag for v in event.summary.value)
        ]
        now = time.time()
        start = encoded(
            Event(wall_time=now, file_version="brain.Event:2"),
            Event(wall_time=now, session_log=SessionLog(status=SessionLog.START)),
            *(Event(wall_time=now, summary=setting) for setting in settings),
        )
        self.writer, self.name = writer, EVENTS.replace("*", f"{now:.6f}")
        writer.replace(self.name, b"".join([start, *kept]))
        for file in files:
            if file.parent == writer.folder:
                writer.remove(file.name)

    def log(self, step: int, metrics: Metrics, pictures: dict[str, Image]) -> None:
        summaries = [summary.scalar(tag, value) for tag, value in metrics.items()]
        for tag, picture in pictures.items():
            summaries.append(summary.image(tag, np.asarray(picture), dataformats="HWC"))
        events = (Event(wall_time=time.time(), step=step, summary=one) for one in summaries)
        self.writer.append(self.name, encoded(*events))


def _hparams(config: RunConfig) -> Summary:
    settings = {
        key: value if isinstance(value, int | float | str) else str(value)
        for key, value in config.flat().items()
        if value is not None and not key.endswith("_target_")
    }
    # The first of these would fix the table's columns to this run's keys. Left without it,
    # TensorBoard shows every setting and every curve of all the runs that it finds.
    _, session_start, _ = summary.hparams(settings, {})
    return session_start
