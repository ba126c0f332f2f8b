"""`play`: a game in the terminal."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from smallwits.cli.agent_settings import AgentSettings
from smallwits.config.compose import Job
from smallwits.core.bounds import Seed
from smallwits.core.registry import spec_of


@dataclass
class PlaySettings(AgentSettings):
    seed: Seed | None


def job(job: Job) -> None:
    settings = PlaySettings.of(job)
    agent = settings.load(job, "play")
    play = settings.bind(spec_of(agent.game).commands.play, agent)
    with suppress(EOFError):
        play(secrets.randbits(63) if settings.seed is None else settings.seed)
