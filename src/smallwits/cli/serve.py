"""`serve`: the browser app."""

import errno
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field

from smallwits.cli.agent_settings import AgentSettings
from smallwits.config.compose import Job
from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import require_traits
from smallwits.core.traits import BOARD

GRACE_SECONDS = 3


@dataclass
class ServeSettings(AgentSettings):
    port: Annotated[int, Field(ge=0, le=65535)]
    host: Annotated[str, Field(min_length=1)]
    runs: str


def job(job: Job) -> None:
    settings = ServeSettings.of(job)
    require_extra("web", "serve", "fastapi", "uvicorn")
    torch.set_num_threads(1)  # Leave the other cores free for training.
    import uvicorn

    from smallwits.web.app import create_app
    from smallwits.web.catalogue import Catalogue, NamedAgent

    with _listen(settings.host, settings.port) as listener:
        # Connections inherit TCP_NODELAY. Without it, each keep-alive reply is delayed by 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        game, named = settings.game(job), None
        if settings.agent is not None:
            named = NamedAgent(settings.agent, settings.load_named(settings.agent, game))
            game = named.agent.game
        if game:
            require_traits(game, BOARD, "the browser app", "use play, in the terminal")
        catalogue = Catalogue(Path(settings.runs).expanduser(), settings.trust, game, named)
        app = create_app(catalogue, settings.host)
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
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
