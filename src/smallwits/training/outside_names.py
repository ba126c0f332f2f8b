"""Agents from outside, by the names that the command line gives them."""

import inspect
import json
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from smallwits.config.build import build_encoding, build_game
from smallwits.config.run_config import Part
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.outside import code
from smallwits.outside.adapt import board_game, from_function, guarded
from smallwits.outside.onnx_file import GAME, OnnxFile
from smallwits.outside.program import Program
from smallwits.registry import DEFAULT_GAME, spec_named

CODE = re.compile(
    r"(?P<route>exec|kaggle):(?P<whole>.*)"
    r"|(?:(?P<interface>pettingzoo|openspiel):)?(?P<source>[\w.]+|.*\.(?i:py)):(?P<name>\w+)",
    re.DOTALL,
)


class Code(NamedTuple):
    """What a name asks to have run."""

    route: str | None
    source: str
    """A module, a file or a command."""
    name: str | None

    @classmethod
    def named(cls, agent: object) -> "Code | None":
        """The name of a folder or a file that exists is never code."""
        found = CODE.fullmatch(agent) if isinstance(agent, str) else None
        if not found or os.path.exists(found[0]):  # noqa: PTH110  # Path raises for a long name.
            return None
        source = found["whole"] if found["route"] else found["source"]
        return cls(found["route"] or found["interface"], source, found["name"])


def run_code(named: Code, shown: str, game: BaseGame[Any] | None, move_seconds: float) -> BaseAgent:
    """The caller must have the user's consent. A class gives its own instance, unguarded."""
    found: Any
    if named.route == "exec":
        # The program's own limit must run out first, as it has the better advice.
        program = Program(named.source, move_seconds)
        return from_function(program, game, None, shown, move_seconds + 1)
    found = code.find(named.source, named.name) if named.name else code.source_file(named.source)
    if isinstance(found, type) and issubclass(found, BaseAgent):
        found = instance_of(found, shown, game)
    if not isinstance(found, BaseAgent):
        return from_function(found, game, named.route, shown, move_seconds)
    if not hasattr(found, "game"):
        raise UserError(f"{shown} does not say what it plays; give it a `game` attribute")
    return found


def instance_of(cls: type[Any], shown: str, game: BaseGame[Any] | None) -> BaseAgent:
    wanted = inspect.signature(cls).parameters.get("game")
    needs_game = wanted and wanted.default is wanted.empty
    with code.loading(shown):
        try:
            return cls(game=game or spec_named(DEFAULT_GAME).game_class()) if needs_game else cls()
        except TypeError as error:
            raise UserError(
                f"{shown} must be complete, and take no arguments but `game`: {error}"
            ) from error


def is_onnx(agent: object) -> bool:
    return str(agent).lower().endswith(".onnx") and not Path(str(agent)).expanduser().is_dir()


def open_onnx(
    path: Path,
    game: BaseGame[Any] | None,
    encoding: Part | None,
    trust: Collection[str],
    move_seconds: float,
) -> Agent:
    """One of ours knows its game."""
    if not path.is_file():
        raise UserError(f"there is no file {path}; check its path")
    file = OnnxFile(path)
    if game is None and GAME in file.metadata:
        try:
            part = dict(json.loads(file.metadata[GAME]))
        except (TypeError, ValueError):
            raise UserError(f"{path} is damaged; export it again, or name its game") from None
        game = build_game(part, trust)
    game = board_game(game or spec_named(DEFAULT_GAME).game_class())
    agent = file.agent(game, build_encoding(encoding, game, trust) if encoding else None)
    return guarded(agent, str(path), move_seconds)
