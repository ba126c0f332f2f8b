"""`serve`: the browser app."""

import errno
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field

from smallwits.cli.request import Request
from smallwits.config.compose import Job
from smallwits.core.errors import UserError, require_extra

GRACE_SECONDS = 3


@dataclass
class Serve(Request):
    port: Annotated[int, Field(ge=0, le=65535)]
    host: Annotated[str, Field(min_length=1)]
    runs: str


def job(job: Job) -> None:
    request = Serve.of(job)
    require_extra("web", "serve", "fastapi", "uvicorn")
    torch.set_num_threads(1)  # Training may have the other cores.
    import uvicorn

    from smallwits.web.app import create_app
    from smallwits.web.catalogue import Catalogue, NamedAgent

    with _listen(request.host, request.port) as listener:
        # Connections inherit it. Without it, each reply on a kept one would wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        game, named = request.game(job), None
        if request.agent is not None:
            named = NamedAgent(request.agent, request.load_named(request.agent, game))
            game = named.agent.game
        catalogue = Catalogue(Path(request.runs).expanduser(), request.trust, game, named)
        app = create_app(catalogue, request.host)
        host = f"[{request.host}]" if ":" in request.host else request.host
        print(f"Open http://{host}:{listener.getsockname()[1]}/ (Ctrl-C stops)", flush=True)
        config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=GRACE_SECONDS)
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(f"port {port} is in use; choose another, or port=0 for any") from None
        raise UserError(
            f"cannot listen on {host}:{port} ({error}); check host= and port="
        ) from None
