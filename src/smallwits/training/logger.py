"""Writes a run's curves, pictures and settings for TensorBoard."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import numpy as np
from PIL.Image import Image
from torch.utils.tensorboard import SummaryWriter, summary

from smallwits.config.run_config import RunConfig
from smallwits.core.metrics import Metrics
from smallwits.core.run_files import EVENTS
from smallwits.training.run import config_text
from smallwits.training.writer import RunWriter

SETTINGS = EVENTS.replace("*", "0.settings")
"""TensorBoard keeps the first HParams that it reads. So they get a file that sorts first, and
that a resume replaces."""


class TensorBoardLogger:
    def __init__(self, writer: RunWriter, board: SummaryWriter) -> None:
        self.writer, self.board = writer, board

    def log(self, step: int, metrics: Metrics, pictures: dict[str, Image]) -> None:
        with self.writer.writing(EVENTS):
            for tag, value in metrics.items():
                self.board.add_scalar(tag, value, step)
            for tag, picture in pictures.items():
                self.board.add_image(tag, np.asarray(picture), step, dataformats="HWC")
            self.board.flush()


@contextmanager
def tensorboard_logger(
    writer: RunWriter, config: RunConfig, earlier: Path | None, last_step: int
) -> Iterator[TensorBoardLogger]:
    """Continues the events in `earlier`, less any that were logged after its last checkpoint."""
    if earlier and earlier != writer.folder:
        for file in earlier.glob(EVENTS):
            writer.replace(file.name, file.read_bytes())
    # TensorBoard reads the files in order of name, and a name holds its time in whole seconds.
    while any(writer.folder.glob(EVENTS.replace("*", f"{int(time.time())}.*"))):
        time.sleep(0.05)
    with _quiet_write_errors():
        with writer.writing(EVENTS):
            writer.replace(SETTINGS, _settings_events(config))
            board = SummaryWriter(writer.folder, purge_step=last_step + 1 if earlier else None)
        try:
            yield TensorBoardLogger(writer, board)
        finally:
            with suppress(OSError):  # `log` has already reported it.
                board.close()


def _settings_events(config: RunConfig) -> bytes:
    settings = {
        key: value if isinstance(value, int | float | str) else str(value)
        for key, value in config.flat().items()
        if value is not None and not key.endswith("_target_")
    }
    # `add_hparams` would fix the table's columns to this run's keys. Given only the start of the
    # session, TensorBoard shows every setting and every curve of all the runs that it finds.
    _, session_start, _ = summary.hparams(settings, {})
    with TemporaryDirectory() as folder:
        with SummaryWriter(folder, purge_step=0) as board:
            board.add_text("config", indent(config_text(config), "    "))
            board.file_writer.add_summary(session_start)
        return next(Path(folder).iterdir()).read_bytes()


@contextmanager
def _quiet_write_errors() -> Iterator[None]:
    """On a full disk, SummaryWriter's thread would print a traceback. `flush` raises the error."""
    hook = threading.excepthook
    threading.excepthook = lambda e: None if isinstance(e.exc_value, OSError) else hook(e)
    try:
        yield
    finally:
        threading.excepthook = hook
