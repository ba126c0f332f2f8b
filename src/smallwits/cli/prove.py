"""`prove`: whether an agent gets the game's value in one seat, against every reply."""

from smallwits.cli.request import Request
from smallwits.config.compose import Job
from smallwits.core.errors import UserError
from smallwits.core.game import title
from smallwits.registry import spec_of
from smallwits.run_files import short_path
from smallwits.training.run import Run


def job(job: Job) -> None:
    request = Request.of(job)
    agent = request.load(job, "prove")
    if not (command := spec_of(agent.game).commands.prove):
        raise UserError(f"{title(agent.game)} has chance, so nothing can be proved; use evaluate")
    prove, run = request.bind(command, agent), Run(short_path(job.folder))
    run.check_unused()
    report = prove()
    print(report.text)
    metadata = {"game": title(agent.game), "agent": request.agent} | request.settings
    with run.claimed() as writer:
        writer.write_result(report.metrics | metadata)
    print(f"\nSaved in {run.result_path}")
