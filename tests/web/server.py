import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
MATCHBOXES = {
    "game": "tictactoe",
    "model": "matchbox",
    "games": 2_000_000,
    "beads": 10,
    "win": 3,
    "tie": 0,
    "loss": -1,
}


class Server:
    """A real `serve` process on loopback."""

    def __init__(self, folder, *keys):
        self.folder, self.keys, self.runs = folder, keys, folder / "outputs"
        self.start(port=0)

    def start(self, port):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "src.serve", f"port={port}", *self.keys],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        self.url, self.port = re.search(r"(http://127\.0\.0\.1:(\d+))", line).groups()

    def children(self):
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for file in lists for pid in file.read_text().split()]

    def stop(self):
        if not self.process.stderr.closed:
            self.process.terminate()
            assert "Traceback" not in self.process.communicate(timeout=60)[1]
