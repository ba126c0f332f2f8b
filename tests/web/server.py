import re
from pathlib import Path

MATCHBOXES = {"model": "matchbox", "games": 2_000_000, "beads": 10, "win": 3, "tie": 0, "loss": -1}


class Server:
    """A real `serve` process on loopback."""

    def __init__(self, process, runs):
        self.process, self.runs = process, runs
        line = process.stdout.readline()
        assert line, process.stderr.read()
        self.url = re.search(r"http://127\.0\.0\.1:\d+", line)[0]

    def children(self):
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for file in lists for pid in file.read_text().split()]

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)
