"""`play`: a game in the terminal."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from smallwits.bounds import Seed
from smallwits.cli.config import Job
from smallwits.cli.request import Request


@dataclass
class Play(Request):
    seed: Seed | None
    seat: Literal["x", "o", "X", "O"] | None
    best_move: bool | None
    dealer: bool | None


def job(job: Job) -> None:
    request = Play.of(job)
    play = request.command("play", request.load(job), "seat", "best_move", "dealer")
    with suppress(EOFError):
        play(secrets.randbits(63) if request.seed is None else request.seed)
