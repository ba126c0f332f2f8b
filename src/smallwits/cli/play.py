"""`play`: a game in the terminal."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from smallwits.bounds import Seed, Simulations
from smallwits.cli.config import Job
from smallwits.cli.request import Request

USUAL_OPPONENTS = {"cribbage": "expert"}
"""For other games it is the newest run."""


@dataclass
class Play(Request):
    seed: Seed | None
    seat: Literal["x", "o", "X", "O"] | None
    best_move: bool | None
    dealer: bool | None
    simulations: Simulations | None


def job(job: Job) -> None:
    request = Play.of(job)
    if request.agent is None:
        request.agent = USUAL_OPPONENTS.get(job.choices.get("game", ""))
    play = request.command("play", request.load(job), "seat", "best_move", "dealer", "simulations")
    with suppress(EOFError):
        play(secrets.randbits(63) if request.seed is None else request.seed)
