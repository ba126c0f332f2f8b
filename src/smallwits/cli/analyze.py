"""`analyze`: what an agent thinks of each choice."""

from smallwits.cli.request import Request
from smallwits.config.compose import Job
from smallwits.core.registry import spec_of


def job(job: Job) -> None:
    request = Request.of(job)
    agent = request.load(job, "analyze")
    print(request.bind(spec_of(agent.game).commands.analyze, agent)())
