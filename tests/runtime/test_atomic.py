from pathlib import Path

import pytest

from smallwits.runtime.atomic import write_atomically


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def write_half(path, contents):
        path.write_text("ne")
        raise OSError("No space left on device")

    write_atomically(asset := tmp_path / "asset", b"old")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        write_atomically(asset, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
