"""`analyze`: what an agent thinks of each choice."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from smallwits.bounds import Simulations
from smallwits.cli.config import Job
from smallwits.cli.request import Request
from smallwits.cribbage.engine import GOAL

Score = Annotated[int, Field(ge=0, lt=GOAL)]


@dataclass
class Analyze(Request):
    position: str | None
    hand: str | None
    dealer: bool | None
    cut: str | None
    crib: bool | None
    played: str | None
    thrown: str | None
    score: Score | None
    opponent_score: Score | None
    simulations: Simulations | None


def job(job: Job) -> None:
    request = Analyze.of(job)
    print(request.command("analyze", request.load(job), *Analyze.__annotations__)())
