"""`analyze`: what an agent thinks of each choice."""

from smallwits.cli.agent_settings import AgentSettings
from smallwits.config.compose import Job
from smallwits.core.registry import spec_of


def job(job: Job) -> None:
    settings = AgentSettings.of(job)
    agent = settings.load(job, "analyze")
    print(settings.bind(spec_of(agent.game).commands.analyze, agent)())
