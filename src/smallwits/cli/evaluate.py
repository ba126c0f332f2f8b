"""`evaluate`: the audit, and a match."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from smallwits.agents.agent import BestMoves
from smallwits.bounds import Seed
from smallwits.cli.config import Job
from smallwits.cli.hints import short_path
from smallwits.cli.request import Request
from smallwits.evaluation import Auditor
from smallwits.evaluation.match import play_match
from smallwits.training.loading import load_agent
from smallwits.training.run import Run


@dataclass
class Evaluate(Request):
    opponent: str
    games: Annotated[int, Field(ge=2, le=10**9)]
    best_move: bool
    seed: Seed


def job(job: Job) -> None:
    request = Evaluate.of(job)
    agent = request.load(job)
    opponent = load_agent(request.opponent, agent.game, trust=request.trust)
    if request.best_move:
        agent = BestMoves(agent)
    title = f"{agent.play_name} against {request.opponent}, which plays {opponent.play_name}"
    run = Run(Path(short_path(job.folder)))
    with run.locked():
        run.check_unused()
        verdict = Auditor(agent.game).report(agent)
        match = play_match(agent, opponent, request.games, request.seed).report(title)
        facts = {"agent": request.agent, "opponent": request.opponent, "seed": request.seed}
        run.write_result(verdict.metrics | match.metrics | facts | {"device": "cpu"})
    print(f"{verdict.text}\n\n{match.text}\n\nSaved in {run.result_path}")
