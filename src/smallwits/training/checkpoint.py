"""The checkpoint file: tensors and plain values only, so that loading one runs no code."""

import pickle
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

import torch

from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError

FORMAT_VERSION = 2
"""Format 1 differs only in its config, which `RunConfig.from_dict` brings up to date."""
UNREADABLE = (zipfile.BadZipFile, pickle.UnpicklingError, EOFError, OSError, RuntimeError)


@dataclass(frozen=True)
class Checkpoint:
    config: RunConfig
    learner: dict[str, Any]
    trainer: dict[str, Any]

    def write(self, file: IO[bytes]) -> None:
        parts = {"recipe": asdict(self.config), "learner": self.learner, "trainer": self.trainer}
        torch.save({"format_version": FORMAT_VERSION, **parts}, file)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            with path.open("rb") as file:  # Opened once: a live run may replace it at any time.
                if zipfile.ZipFile(file).testzip():  # torch.load does not verify checksums.
                    raise damaged(path)
                file.seek(0)
                stored = torch.load(file, map_location="cpu", weights_only=True)
        except (*UNREADABLE, ValueError):
            raise damaged(path) from None
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(
                f"{path} has format {version}, newer than the {FORMAT_VERSION} that this version"
                " reads; upgrade smallwits"
            )
        try:
            return cls(RunConfig.from_dict(stored["recipe"]), stored["learner"], stored["trainer"])
        except (LookupError, TypeError, AttributeError):
            raise damaged(path) from None


def damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is cut short, damaged or not a smallwits checkpoint; copy it again or retrain"
    )
