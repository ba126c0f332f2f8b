"""The checkpoint file: tensors and plain values only, so that loading one runs no code."""

import io
import pickle
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from smallwits.config.run_config import RunConfig
from smallwits.core.errors import UserError
from smallwits.core.run_files import FORMAT_VERSION
from smallwits.runtime.memory import memory_errors
from smallwits.training import migrate

UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    pickle.UnpicklingError,
    EOFError,
    OSError,
    RuntimeError,
)


@dataclass(frozen=True)
class Checkpoint:
    config: RunConfig
    learner: dict[str, Any]
    trainer: dict[str, Any]

    def to_bytes(self) -> bytes:
        parts = {"recipe": asdict(self.config), "learner": self.learner, "trainer": self.trainer}
        torch.save({"format_version": FORMAT_VERSION, **parts}, buffer := io.BytesIO())
        return buffer.getvalue()

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        try:
            with memory_errors():
                # Read the whole file at once, since a run in progress may replace it.
                file = io.BytesIO(path.read_bytes())
                if zipfile.ZipFile(file).testzip():  # torch.load does not verify checksums.
                    raise damaged(path)
                file.seek(0)
                stored = torch.load(file, map_location="cpu", weights_only=True)
        except UserError:
            raise
        except (*UNREADABLE, ValueError):
            raise damaged(path) from None
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise UserError(
                f"{path} has format {version}, newer than the {FORMAT_VERSION} that this version"
                " reads; upgrade smallwits"
            )
        try:
            config = RunConfig.from_dict(migrate.config(stored["recipe"]))
            return cls(config, migrate.learner_state(stored["learner"]), stored["trainer"])
        except (LookupError, TypeError, AttributeError):
            raise damaged(path) from None


def damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is cut short, damaged or not a smallwits checkpoint; copy it again or retrain"
    )
