"""What a run writes for TensorBoard."""

from pathlib import Path
from textwrap import indent

import numpy as np
from PIL.Image import Image
from torch.utils.tensorboard import SummaryWriter
from torch.utils.tensorboard.summary import hparams

from smallwits.config.run_config import RunConfig
from smallwits.evaluation import Metrics
from smallwits.training.run import config_text


class TensorBoardLogger:
    def __init__(self, folder: Path, first_step: int) -> None:
        # A killed run may have logged past its checkpoint; purge_step hides those points.
        self.writer = SummaryWriter(str(folder), purge_step=first_step)
        self.first_step = first_step

    def describe(self, config: RunConfig) -> None:
        self.writer.add_text("config", indent(config_text(config), "    "), self.first_step)
        settings = {
            key: value if isinstance(value, int | float | str) else str(value)
            for key, value in config.flat().items()
            if value is not None and not key.endswith("_target_")
        }
        # add_hparams would also fix the table's columns to this run's keys. Left without that
        # record, TensorBoard shows every setting and every curve of all the runs that it finds.
        _, session_start, _ = hparams(settings, {})
        self.writer._get_file_writer().add_summary(session_start, self.first_step)

    def log(self, step: int, metrics: Metrics, pictures: dict[str, Image]) -> None:
        for tag, value in metrics.items():
            self.writer.add_scalar(tag, value, step)
        for tag, picture in pictures.items():
            self.writer.add_image(tag, np.asarray(picture), step, dataformats="HWC")
        self.writer.flush()

    def close(self) -> None:
        self.writer.close()
