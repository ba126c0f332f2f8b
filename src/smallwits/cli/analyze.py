"""`analyze`: what an agent thinks of each choice."""

from dataclasses import dataclass

from smallwits.cli.config import Job
from smallwits.cli.request import Request


@dataclass
class Analyze(Request):
    position: str | None
    hand: str | None
    dealer: bool | None
    cut: str | None
    crib: bool | None


def job(job: Job) -> None:
    request = Analyze.of(job)
    keys = "position", "hand", "dealer", "cut", "crib"
    print(request.command("analyze", request.load(job), *keys)())
