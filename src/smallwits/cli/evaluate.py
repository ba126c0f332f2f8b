"""`evaluate`: plays a match and, where that is possible, compares the agent with perfect play."""

from dataclasses import dataclass

from smallwits.cli.agent_settings import AgentSettings, described
from smallwits.config.compose import Job
from smallwits.config.game_part import full_title, part_of
from smallwits.core.bounds import MatchGames, Seed
from smallwits.core.errors import UserError
from smallwits.core.game import class_name
from smallwits.core.registry import spec_of
from smallwits.core.run_files import short_path
from smallwits.evaluation.match import within_time_budget
from smallwits.league.entrants import Entrant
from smallwits.outside.examined import examined
from smallwits.reporting.pages import AUDIT_PAGE, MISTAKES, audit_files
from smallwits.training.run import Run


@dataclass
class EvaluateSettings(AgentSettings):
    opponent: str | None
    games: MatchGames | None
    seed: Seed


def job(job: Job) -> None:
    settings = EvaluateSettings.of(job)
    agent = settings.load(job, "evaluate")
    spec = spec_of(agent.game)
    name = settings.opponent or spec.opponent
    opponent = settings.load_named(name, agent.game)
    # Wrap here, so that the audit and the match share one test of each agent's determinism.
    agent, opponent = examined(agent), examined(opponent)
    evaluate = settings.bind(spec.commands.evaluate, agent)
    games = settings.games or spec.match_games(agent.game)
    run = Run(short_path(job.folder))
    options = {f"game.{k}": v for k, v in part_of(agent.game).items() if k != "_target_"}
    metadata = {
        "game": class_name(agent.game),
        **options,
        "agent": settings.agent,
        "opponent": name,
        "best_move": False,
        "games": games,
        "seed": settings.seed,
        "device": "cpu",
    } | settings.to_store
    stored = run.result if job.in_sweep and run.result_path.exists() else {}
    if all(stored.get(key) == metadata.get(key) for key in (*metadata, *job.values)):
        for used in (it for one in (str(settings.agent), name) for it in Entrant(one, one).files()):
            if used.stat().st_mtime > run.result_path.stat().st_mtime:
                raise UserError(f"{used} is newer than {run.result_path}; choose another folder")
        print(f"Already finished: {run.folder}")
        return
    run.check_unused(AUDIT_PAGE, MISTAKES)
    if (played := settings.games or within_time_budget(games, agent, opponent)) < games:
        print(
            f"One of the agents is slow, so the match has {played:,} games; games= sets it.",
            flush=True,
        )
    report = evaluate(opponent, name, played, settings.seed)
    print(report.text)
    files = audit_files(str(settings.agent), full_title(agent.game), report)
    with run.claimed() as writer:
        for file, contents in files.items():
            writer.replace(file, contents)
        writer.write_result(report, metadata | described(agent))
    print(f"\nSaved in {run.result_path}" + (f", beside {' and '.join(files)}" if files else ""))
