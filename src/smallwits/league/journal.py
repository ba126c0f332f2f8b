"""Keeps an unfinished league's results, so that it can go on after a stop."""

import io
import json
import shutil
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from smallwits.league.referee import Examination, Pairing, Policy
from smallwits.training.writer import RunWriter

FOLDER = ".unfinished"
RESULTS = f"{FOLDER}/results.jsonl"


class Journal:
    """Results by key. A key must change with anything that could change its result."""

    def __init__(self, writer: RunWriter) -> None:
        self.writer, self._entries = writer, dict[str, dict[str, Any]]()
        path = writer.folder / RESULTS
        lines = path.read_bytes().splitlines() if path.exists() else []
        for line in lines:
            with suppress(ValueError, TypeError):  # A stop may have cut the last line short.
                self._entries |= json.loads(line)
        writer.replace(RESULTS, b"".join(line + b"\n" for line in lines))

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / RESULTS).exists()

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def __getitem__(self, key: str) -> dict[str, Any]:
        return self._entries[key]

    def add(self, key: str, result: Examination | Pairing) -> None:
        self._entries[key] = asdict(result)
        self.writer.append(RESULTS, f"{json.dumps({key: self._entries[key]})}\n".encode())

    def add_policy(self, key: str, policy: Policy) -> None:
        np.save(buffer := io.BytesIO(), policy)
        self.writer.replace(f"{FOLDER}/{key}.npy", buffer.getvalue())

    def policy_file(self, key: str) -> str | None:
        path = self.writer.folder / FOLDER / f"{key}.npy"
        return str(path) if path.exists() else None

    def delete(self) -> None:
        shutil.rmtree(self.writer.folder / FOLDER)
