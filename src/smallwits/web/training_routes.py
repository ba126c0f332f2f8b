"""Training from the page. A request chooses among typed settings, and never writes an override."""

import secrets
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.training.history import read_curves
from smallwits.training.run import Run
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import Body
from smallwits.web.jobs import Jobs

Games = Annotated[int, Field(ge=1, le=2_000_000)]
Reward = Annotated[int, Field(ge=-100, le=100)]
POINTS_DRAWN = 200
DRAWN = {
    "x_wins": "selfplay/x_win_rate",
    "o_wins": "selfplay/o_win_rate",
    "ties": "selfplay/tie_rate",
    "mistakes": "audit/mistakes",
    "losing_lines_x": "audit/losing_lines_x",
    "losing_lines_o": "audit/losing_lines_o",
}


class Matchbox(Body):
    model: Literal["matchbox"]
    games: Games
    beads: Annotated[int, Field(ge=1, le=1000)]
    win: Reward
    tie: Reward
    loss: Reward

    def overrides(self) -> list[str]:
        rewards = [f"learner.{result}={getattr(self, result)}" for result in ("win", "tie", "loss")]
        return ["model=matchbox", f"model.beads={self.beads}", *rewards, "audit_every=2000"]


class ValueNet(Body):
    model: Literal["value_net"]
    games: Games
    encoding: Literal["onehot", "signed"]
    exploration: Annotated[float, Field(ge=0, le=1)]

    def overrides(self) -> list[str]:
        settings = [f"encoding={self.encoding}", f"learner.exploration={self.exploration}"]
        return ["model=value_net", *settings, "audit_every=5000"]


class Named(Body):
    run: str


class More(Named):
    games: Games


def router(catalogue: Catalogue, jobs: Jobs) -> APIRouter:
    routes = APIRouter()

    def status(folder: Path) -> dict[str, Any]:
        run, job = Run(folder), jobs.by_folder.get(folder)
        # The state is read first, so that a finished run is never shown with curves cut short.
        state = job.state if job else "finished" if run.result_path.exists() else "unfinished"
        curves = read_curves(folder)
        games = max(curves.get("train/games", [0]))
        return {
            "run": catalogue.name_of(folder),
            "state": state,
            "failure": job.failure() if job and state == "failed" else None,
            "playable": run.checkpoint_path.exists(),
            "games": games,
            "budget": job.budget if job else games,
            "curves": {name: _thinned(curves.get(tag, {})) for name, tag in DRAWN.items()},
        }

    @routes.get("")
    def running() -> list[str]:
        return [catalogue.name_of(job.folder) for job in jobs.running()]

    @routes.post("/start")
    def start(body: Annotated[Matchbox | ValueNet, Field(discriminator="model")]) -> dict[str, Any]:
        now = datetime.now()
        folder = catalogue.root / f"{now:%Y-%m-%d}" / f"{now:%H-%M-%S-%f}-{body.model}"
        jobs.start(folder, [*body.overrides(), f"seed={secrets.randbelow(10**6)}"], body.games)
        return status(folder)

    @routes.post("/status")
    def look(body: Named) -> dict[str, Any]:
        return status(catalogue.folder(body.run))

    @routes.post("/stop")
    def stop(body: Named) -> dict[str, Any]:
        folder = catalogue.folder(body.run)
        jobs.stop([job for job in jobs.running() if job.folder == folder])
        return status(folder)

    @routes.post("/more")
    def more(body: More) -> dict[str, Any]:
        folder = catalogue.folder(body.run)
        run, job = Run(folder), jobs.by_folder.get(folder)
        if job and not run.checkpoint_path.exists():  # It was stopped before it began.
            jobs.start(folder, job.overrides, body.games)
            return status(folder)
        learner = Run.at(folder).learner(catalogue.trust)
        if learner.unit != "games":
            raise UserError("that run does not learn by playing; resume it with the train command")
        trust = f"trust=[{','.join(catalogue.trust)}]"
        jobs.start(folder, ["resume=.", "device=cpu", trust], learner.progress + body.games)
        return status(folder)

    return routes


def _thinned(curve: dict[int, float]) -> list[tuple[int, float]]:
    """Evenly spaced points, always with the latest."""
    return sorted(curve.items(), reverse=True)[:: len(curve) // POINTS_DRAWN + 1][::-1]
