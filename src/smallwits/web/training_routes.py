"""The API routes of the Train page: list, start, watch, stop and extend runs."""

import secrets
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse
from pydantic import Field

from smallwits.core.errors import UserError
from smallwits.core.game import Game
from smallwits.evaluation.board_auditor import BoardAuditor
from smallwits.reporting.pages import AUDIT_PAGE, audit_files
from smallwits.solvers.size import Size, size_of
from smallwits.training.run import Run
from smallwits.web.catalogue import Catalogue, id_of, run_label
from smallwits.web.forms import FORMS, AnyForm, Games, TrainingForm, form_descriptions, usual_values
from smallwits.web.guard import STATIC_PAGE, RequestBody
from smallwits.web.processes import TrainingProcesses
from smallwits.web.status import status_of


class RunRequest(RequestBody):
    run: str


class MoreGamesRequest(RunRequest):
    games: Games


def router(catalogue: Catalogue, processes: TrainingProcesses) -> APIRouter:
    routes, runs = APIRouter(), catalogue.runs

    def status(folder: Path) -> dict[str, Any]:
        return status_of(folder, processes.by_folder.get(folder))

    def controllable_folder(name: str) -> Path:
        if status(folder := runs.folder(name))["elsewhere"]:
            raise HTTPException(409, "another process is training that run; stop it there, or wait")
        return folder

    def is_small(game_id: str) -> bool:
        game = catalogue.game(game_id) if game_id in catalogue.built_in else None
        return isinstance(game, Game) and size_of(game) is Size.SMALL

    def checked_small(game_id: str) -> str:
        if not is_small(game_id):
            raise UserError(f"{game_id!r:.80} cannot be trained here; choose a game from the list")
        return game_id

    @routes.get("/runs")
    def run_labels() -> dict[str, str]:
        """Maps name to label for each run that learns by playing a board game."""
        boards = catalogue.board_titles()
        saved = {
            name: f"{boards[game]}: {run_label(name, config)}"
            for name, config in runs.configs().items()
            if (game := id_of(config.game)) in boards and not config.data
        }
        # A run that has just started has no checkpoint yet, so only its name is known.
        starting = (runs.name_of(process.folder) for process in processes.running())
        return {name: name for name in starting} | saved

    @routes.get("/games")
    def games() -> dict[str, str]:
        return {key: catalogue.title(key) for key in catalogue.built_in if is_small(key)}

    @routes.get("/recipes")
    def recipes(game: str) -> list[dict[str, Any]]:
        return form_descriptions(checked_small(game))

    @routes.post("/start")
    def start(body: Annotated[AnyForm, Field(discriminator="model")]) -> str:
        """Returns the name of the new run."""
        checked_small(body.game)
        now = datetime.now()
        folder = runs.root / f"{now:%Y-%m-%d}" / f"{now:%H-%M-%S-%f}-{body.model}"
        keys = [*body.overrides(), f"seed={secrets.randbelow(10**6)}", f"hydra.run.dir={folder}"]
        processes.start(folder, keys, body.games)
        return runs.name_of(folder)

    @routes.post("/status")
    def run_status(body: RunRequest) -> dict[str, Any]:
        found = status(runs.folder(body.run))
        game, form = found["game"], FORMS.get(found["learner"])
        return found | {
            "game_title": game and catalogue.title(game),
            "auditable": is_small(game),
            "usual_games": usual_values(form, game)["games"] if form and is_small(game) else None,
        }

    @routes.get("/audit.html")
    def audit_page(run: str) -> HTMLResponse:
        """The page that `evaluate` would write, for the run's latest checkpoint."""
        config = Run.at(runs.folder(run)).load().config
        if not is_small(game := id_of(config.game)):
            raise UserError("that audit may take long; make it with the evaluate command")
        agent = catalogue.agent(f"run:{run}", game)
        found = BoardAuditor(agent.game).report_on_request(agent)
        page = audit_files(run_label(run, config), catalogue.title(game), found)[AUDIT_PAGE]
        return HTMLResponse(page, headers=STATIC_PAGE)

    @routes.post("/stop")
    def stop(body: RunRequest) -> None:
        folder = controllable_folder(body.run)
        processes.stop([process for process in processes.running() if process.folder == folder])

    @routes.post("/more")
    def more(body: MoreGamesRequest) -> None:
        folder = controllable_folder(body.run)
        learner = (run := Run.at(folder)).learner(catalogue.trust)
        if learner.unit != "games":
            raise UserError("that run does not learn by playing; resume it with the train command")
        if learner.has_finished():
            raise UserError("that run is proved optimal, and has no more to learn; start another")
        trust = f"trust=[{','.join(catalogue.trust)}]"
        keys, config = [f"resume={folder.absolute()}", "device=cpu", trust], run.load().config
        # A run of a few games was audited after each, which would take hours in a long one.
        form = FORMS.get(config.choices.get("learner") or "", TrainingForm)
        if config.audit_every and config.audit_every < (
            every := form.games_between_audits(body.games)
        ):
            keys.append(f"audit_every={every}")
        processes.start(folder, keys, learner.progress + body.games)

    return routes
