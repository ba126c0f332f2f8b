"""`play`: a game in the terminal."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from smallwits.cli.request import Request
from smallwits.config.compose import Job
from smallwits.core.bounds import Seed
from smallwits.core.registry import spec_of


@dataclass
class Play(Request):
    seed: Seed | None


def job(job: Job) -> None:
    request = Play.of(job)
    agent = request.load(job, "play")
    play = request.bind(spec_of(agent.game).commands.play, agent)
    with suppress(EOFError):
        play(secrets.randbits(63) if request.seed is None else request.seed)
