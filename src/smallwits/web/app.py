"""Builds the FastAPI app from the API routes, the request checks and the static page."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from smallwits.core.errors import UserError
from smallwits.core.registry import GAMES, spec_named
from smallwits.web import board_routes, training_routes
from smallwits.web.catalogue import Catalogue
from smallwits.web.guard import request_guard
from smallwits.web.processes import TrainingProcesses


def create_app(catalogue: Catalogue, host: str) -> FastAPI:
    processes = TrainingProcesses()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            processes.stop_all()

    # FastAPI's own documentation page would load scripts from another site, so it is off.
    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.middleware("http")(request_guard(host))

    @app.exception_handler(UserError)
    def refused(_: Request, error: UserError) -> JSONResponse:
        return JSONResponse({"detail": catalogue.runs.without_root(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    @app.get("/api/games")
    def games() -> dict[str, Any]:
        return {"titles": catalogue.board_titles(), "first": catalogue.first_game}

    app.get("/api/agents")(catalogue.agent_list)
    app.include_router(board_routes.router(catalogue), prefix="/api/board")
    for name in GAMES:
        if own_routes := spec_named(name).routes:
            app.include_router(own_routes(catalogue), prefix=f"/api/{name}")
    app.include_router(training_routes.router(catalogue, processes), prefix="/api/training")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
