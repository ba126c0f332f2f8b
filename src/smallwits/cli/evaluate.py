"""`evaluate`: a match, and the audit where the game has one."""

from dataclasses import dataclass

from smallwits.cli.request import Request, described
from smallwits.config.compose import Job
from smallwits.config.game_part import part_of
from smallwits.core.bounds import MatchGames, Seed
from smallwits.core.registry import spec_of
from smallwits.core.run_files import short_path
from smallwits.evaluation.match import within_time_budget
from smallwits.outside.examined import examined
from smallwits.training.run import Run


@dataclass
class Evaluate(Request):
    opponent: str | None
    games: MatchGames | None
    seed: Seed


def job(job: Job) -> None:
    request = Evaluate.of(job)
    agent = request.load(job, "evaluate")
    spec = spec_of(agent.game)
    name = request.opponent or spec.opponent
    opponent = request.load_named(name, agent.game)
    agent, opponent = examined(agent), examined(opponent)  # Once, for the audit and the match.
    evaluate = request.bind(spec.commands.evaluate, agent)
    games = request.games or spec.match_games(agent.game)
    run = Run(short_path(job.folder))
    options = {f"game.{k}": v for k, v in part_of(agent.game).items() if k != "_target_"}
    metadata = {
        "game": type(agent.game).__name__,
        **options,
        "agent": request.agent,
        "opponent": name,
        "best_move": False,
        "games": games,
        "seed": request.seed,
        "device": "cpu",
    } | request.settings
    stored = run.result if job.in_sweep and run.result_path.exists() else {}
    if all(stored.get(key) == metadata.get(key) for key in (*metadata, *job.values)):
        print(f"Already finished: {run.folder}")
        return
    run.check_unused()
    if (played := request.games or within_time_budget(games, agent, opponent)) < games:
        print(f"A player is slow, so the match has {played:,} games; games= sets it.", flush=True)
    report = evaluate(opponent, name, played, request.seed)
    print(report.text)
    with run.claimed() as writer:
        writer.write_result(report.metrics | metadata | described(agent))
    print(f"\nSaved in {run.result_path}")
