"""Training from the page."""

import secrets
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.core.game import Game
from smallwits.solvers.size import Size, size_of
from smallwits.training.run import Run
from smallwits.web.catalogue import Catalogue, id_of, run_entry
from smallwits.web.guard import Body
from smallwits.web.jobs import Jobs
from smallwits.web.recipes import AnyRecipe, Games, forms
from smallwits.web.status import status_of


class Named(Body):
    run: str


class More(Named):
    games: Games


def router(catalogue: Catalogue, jobs: Jobs) -> APIRouter:
    routes, runs = APIRouter(), catalogue.runs

    def status(folder: Path) -> dict[str, Any]:
        return {"run": runs.name_of(folder)} | status_of(folder, jobs.by_folder.get(folder))

    def ours(name: str) -> Path:
        if status(folder := runs.folder(name))["elsewhere"]:
            raise HTTPException(409, "another process is training that run; stop it there, or wait")
        return folder

    def is_small(game_id: str) -> bool:
        game = catalogue.game(game_id) if game_id in catalogue.built_in else None
        return isinstance(game, Game) and size_of(game) is Size.SMALL

    def small(game_id: str) -> str:
        if not is_small(game_id):
            raise UserError(f"{game_id!r:.80} cannot be trained here; choose a game from the list")
        return game_id

    @routes.get("")
    def running() -> list[str]:
        return [runs.name_of(job.folder) for job in jobs.running()]

    @routes.get("/runs")
    def listing() -> dict[str, str]:
        """By name, the summary of each that learns by playing a board game."""
        boards = catalogue.boards()
        saved = {
            name: f"{boards[game]}: {run_entry(name, config)['summary']}"
            for name, config in runs.configs().items()
            if (game := id_of(config.game)) in boards and not config.data
        }
        return {name: name for name in running()} | saved

    @routes.get("/games")
    def games() -> dict[str, str]:
        return {key: catalogue.title(key) for key in catalogue.built_in if is_small(key)}

    @routes.get("/recipes")
    def recipes(game: str) -> list[dict[str, Any]]:
        return forms(small(game))

    @routes.post("/start")
    def start(body: Annotated[AnyRecipe, Field(discriminator="model")]) -> dict[str, Any]:
        small(body.game)
        now = datetime.now()
        folder = runs.root / f"{now:%Y-%m-%d}" / f"{now:%H-%M-%S-%f}-{body.model}"
        jobs.start(folder, [*body.overrides(), f"seed={secrets.randbelow(10**6)}"], body.games)
        return status(folder)

    @routes.post("/status")
    def look(body: Named) -> dict[str, Any]:
        return status(runs.folder(body.run))

    @routes.post("/stop")
    def stop(body: Named) -> dict[str, Any]:
        folder = ours(body.run)
        jobs.stop([job for job in jobs.running() if job.folder == folder])
        return status(folder)

    @routes.post("/more")
    def more(body: More) -> dict[str, Any]:
        folder = ours(body.run)
        run, job = Run(folder), jobs.by_folder.get(folder)
        if job and not run.checkpoint_path.exists():  # It was stopped before it began.
            jobs.start(folder, job.overrides, body.games)
            return status(folder)
        learner = Run.at(folder).learner(catalogue.trust)
        if learner.unit != "games":
            raise UserError("that run does not learn by playing; resume it with the train command")
        if learner.has_finished():
            raise UserError("that run is proved optimal, and has no more to learn; start another")
        trust = f"trust=[{','.join(catalogue.trust)}]"
        jobs.start(folder, ["resume=.", "device=cpu", trust], learner.progress + body.games)
        return status(folder)

    return routes
