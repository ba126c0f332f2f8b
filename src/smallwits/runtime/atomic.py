"""Replaces a file in one step."""

from pathlib import Path


def write_atomically(path: Path, contents: bytes) -> None:
    """Writes a temporary file and renames it, so that a failure leaves the old file whole."""
    temporary = path.with_name(f".{path.name}.part")
    try:
        temporary.write_bytes(contents)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
