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
"""The event file for the run's hyperparameters, which a resume replaces.

Its name sorts first, because TensorBoard keeps the first hyperparameters that it reads.
"""
CONSTANT = {"audit/positions", "audit/game_value", "cv/leaked_rows", "match/games"}
"""Training cannot change these, so they get no curve. They are in result.json."""


class TensorBoardLogger:
    def __init__(self, writer: RunWriter, board: SummaryWriter) -> None:
        self.writer, self.board = writer, board

    def log(self, step: int, metrics: Metrics, pictures: dict[str, Image]) -> None:
        with self.writer.writing(EVENTS):
            for tag, value in metrics.items():
                if tag not in CONSTANT:
                    self.board.add_scalar(tag, value, step)
            for tag, picture in pictures.items():
                self.board.add_image(tag, np.asarray(picture), step, dataformats="HWC")
            self.board.flush()


@contextmanager
def tensorboard_logger(
    writer: RunWriter, config: RunConfig, earlier: Path | None, last_step: int
) -> Iterator[TensorBoardLogger]:
    """Opens the TensorBoard log. A resume keeps the events in `earlier` up to `last_step`."""
    if earlier and earlier != writer.folder:
        for file in earlier.glob(EVENTS):
            writer.replace(file.name, file.read_bytes())
    # Event files are named by the second and read in name order, so wait for an unused second.
    while any(writer.folder.glob(EVENTS.replace("*", f"{int(time.time())}.*"))):
        time.sleep(0.05)
    with _quiet_write_errors():
        with writer.writing(EVENTS):
            writer.replace(SETTINGS, _settings_events(config))
            board = SummaryWriter(writer.folder, purge_step=last_step + 1 if earlier else None)
        try:
            yield TensorBoardLogger(writer, board)
        finally:
            with suppress(OSError):  # `log` has already reported any write error.
                board.close()


def _settings_events(config: RunConfig) -> bytes:
    settings = {
        key: value if isinstance(value, int | float | str) else str(value)
        for key, value in config.flat().items()
        if value is not None and not key.endswith("_target_")
    }
    # Write only the session-start record, so that the HParams table shows the settings and metrics
    # of every run. `add_hparams` would limit its columns to this run's keys.
    _, session_start, _ = summary.hparams(settings, {})
    with TemporaryDirectory() as folder:
        with SummaryWriter(folder, purge_step=0) as board:
            board.add_text("config", indent(config_text(config), "    "))
            board.file_writer.add_summary(session_start)
        return next(Path(folder).iterdir()).read_bytes()


@contextmanager
def _quiet_write_errors() -> Iterator[None]:
    """Hides the traceback of SummaryWriter's thread on a full disk. `flush` still raises."""
    hook = threading.excepthook
    threading.excepthook = lambda e: None if isinstance(e.exc_value, OSError) else hook(e)
    try:
        yield
    finally:
        threading.excepthook = hook
