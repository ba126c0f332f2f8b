"""Loads agents from outside by the names that `agent=` takes, such as `kaggle:main.py`."""

import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from smallwits.config.build import build_encoding, build_game
from smallwits.config.checks import checked_value
from smallwits.config.run_config import Part
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, Game
from smallwits.core.registry import DEFAULT_GAME, spec_named
from smallwits.outside.adapt import adapted, as_game, guarded
from smallwits.outside.code import source_of, wrapped_source
from smallwits.outside.onnx_file import GAME, OnnxFile
from smallwits.outside.onnx_input import Planes
from smallwits.outside.program import program_agent

CODE = re.compile(
    r"(?P<route>exec|kaggle):(?P<whole>.*)"
    r"|(?:(?P<interface>pettingzoo|openspiel):)?(?P<source>[\w.]+|.*\.(?i:py)):(?P<name>\w+)",
    re.DOTALL,
)


class Code(NamedTuple):
    """A parsed name that asks for code to be run."""

    route: str | None
    """The prefix: exec, kaggle, pettingzoo or openspiel. None for plain Python."""
    source: str
    """A module, a file or a command."""
    name: str | None
    """What to take from the module or file."""

    @classmethod
    def named(cls, agent: object) -> "Code | None":
        """None if `agent` names no code. A path that exists is never taken for code."""
        found = CODE.fullmatch(agent) if isinstance(agent, str) else None
        if not found or os.path.exists(found[0]):  # noqa: PTH110  # Path raises for a long name.
            return None
        source = found["whole"] if found["route"] else found["source"]
        return cls(found["route"] or found["interface"], source, found["name"])


def run_code(named: Code, shown: str, game: BaseGame | None, move_seconds: float) -> BaseAgent:
    """Runs the named code to get its agent. The caller must have the user's consent."""
    if named.route == "exec":
        return program_agent(named.source, shown, _board_or_default(game), move_seconds)
    return adapted(source_of(shown, named.source, named.name), game, named.route, move_seconds)


def run_adapted(file: str, adapter: Code, game: BaseGame | None, move_seconds: float) -> BaseAgent:
    """Runs a Python file and the adapter that makes it an agent. Both need the user's consent."""
    source = wrapped_source(file, source_of(adapter.source, adapter.source, adapter.name))
    return adapted(source, game, None, move_seconds)


def is_onnx(agent: object) -> bool:
    return str(agent).lower().endswith(".onnx") and not Path(str(agent)).expanduser().is_dir()


def open_onnx(
    path: Path,
    game: BaseGame | None,
    encoding: Part | None,
    trust: Collection[str],
    move_seconds: float,
) -> Agent:
    """Opens an ONNX agent. A file that smallwits exported names its game, so `game` may be None."""
    if not path.is_file():
        raise UserError(f"there is no file {path}; check its path")
    file = OnnxFile(path)
    if game is None and GAME in file.metadata:
        try:
            part = dict(json.loads(file.metadata[GAME]))
        except (TypeError, ValueError):
            raise UserError(f"{path} is damaged; export it again, or name its game") from None
        game = build_game(part, trust)
    game = _board_or_default(game)
    part = dict(encoding or {})
    planes = checked_value("encoding.planes", part.pop("planes", None), Planes | None)
    agent = file.agent(game, build_encoding(part, game, trust) if part else None, planes)
    return guarded(agent, str(path), move_seconds)


def _board_or_default(game: BaseGame | None) -> Game:
    return as_game(game or spec_named(DEFAULT_GAME).game_class())
