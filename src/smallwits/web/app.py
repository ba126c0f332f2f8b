"""Puts the routes, the guard and the page together."""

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
from smallwits.web.guard import guard
from smallwits.web.jobs import Jobs


def create_app(catalogue: Catalogue, host: str) -> FastAPI:
    jobs = Jobs()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            jobs.stop_all()

    app = FastAPI(lifespan=lifespan, openapi_url=None)  # Its docs page loads outside scripts.
    app.middleware("http")(guard(host))

    @app.exception_handler(UserError)
    def refused(_: Request, error: UserError) -> JSONResponse:
        return JSONResponse({"detail": catalogue.runs.without_root(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}"}, 422)

    @app.get("/api/games")
    def games() -> dict[str, Any]:
        return {"titles": catalogue.boards(), "first": catalogue.first}

    app.get("/api/agents")(catalogue.listing)
    app.include_router(board_routes.router(catalogue), prefix="/api/board")
    for name in GAMES:
        if own_routes := spec_named(name).routes:
            app.include_router(own_routes(catalogue), prefix=f"/api/{name}")
    app.include_router(training_routes.router(catalogue, jobs), prefix="/api/training")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
