"""`evaluate`: a match, and the audit where the game has one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from smallwits.bounds import Seed, Simulations
from smallwits.cli.config import Job
from smallwits.cli.hints import short_path
from smallwits.cli.request import Request
from smallwits.cribbage import Cribbage
from smallwits.training.loading import family_of
from smallwits.training.run import Run

USUAL_GAMES, FEW_GAMES = 10_000, 200
BOARD_KEYS = "simulations", "positions", "opening_moves"


@dataclass
class Evaluate(Request):
    opponent: str | None
    games: Annotated[int, Field(ge=2, le=10**9)] | None
    seed: Seed
    best_move: bool | None
    simulations: Simulations | None
    positions: str | None
    opening_moves: Annotated[int, Field(ge=0, le=1000)] | None
    without_a_run: ClassVar = Request.without_a_run | {Cribbage: "heuristic"}


def job(job: Job) -> None:
    request = Evaluate.of(job)
    agent = request.load(job)
    name = request.opponent or family_of(agent.game).baseline
    opponent = request.load_named(name, agent.game)
    evaluate = request.command("evaluate", agent, "best_move", *BOARD_KEYS)
    games = request.games or (FEW_GAMES if getattr(agent.game, "large", False) else USUAL_GAMES)
    run = Run(Path(short_path(job.folder)))
    facts = {
        "game": type(agent.game).__name__,
        "agent": request.agent,
        "opponent": name,
        "best_move": bool(request.best_move),
        "games": games,
        "seed": request.seed,
        "device": "cpu",
    } | {key: value for key in BOARD_KEYS if (value := getattr(request, key)) is not None}
    stored = run.result if job.in_sweep and run.result_path.exists() else {}
    if all(stored.get(key) == facts.get(key) for key in (*facts, *BOARD_KEYS)):
        print(f"Already finished: {run.folder}")
        return
    run.check_unused()
    report = evaluate(opponent, name, games, request.seed)
    print(report.text)
    with run.claimed():
        run.write_result(report.metrics | facts)
    print(f"\nSaved in {run.result_path}")
