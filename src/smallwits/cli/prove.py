"""`prove`: checks that an agent, as X or O, gets the perfect-play result against every reply."""

from collections.abc import Callable

from smallwits.cli.agent_settings import AgentSettings, described
from smallwits.config.compose import Job
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, require_traits, title
from smallwits.core.metrics import Report
from smallwits.core.registry import spec_of
from smallwits.core.run_files import short_path
from smallwits.core.traits import BOARD
from smallwits.training.run import Run


def job(job: Job) -> None:
    settings = AgentSettings.of(job)
    if game := settings.game(job):  # Refuse a game of chance before the slow load of an agent.
        _command(game)
    agent = settings.load(job, "prove")
    prove, run = settings.bind(_command(agent.game), agent), Run(short_path(job.folder))
    run.check_unused()
    report = prove()
    print(report.text)
    metadata = {"game": title(agent.game), "agent": settings.agent, "best_move": False}
    with run.claimed() as writer:
        writer.write_result(report, metadata | settings.to_store | described(agent))
    print(f"\nSaved in {run.result_path}")


def _command(game: BaseGame) -> Callable[..., Report]:
    require_traits(game, BOARD, "prove", "use evaluate")
    if not (command := spec_of(game).commands.prove):
        raise UserError(f"{title(game)} has chance, so nothing can be proved; use evaluate")
    return command
