"""The agents that a request may name: untrained ones, built-ins, and runs under one folder."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from smallwits.agents import Agent
from smallwits.cribbage import Policy
from smallwits.errors import UserError
from smallwits.games import ConnectFour, TicTacToe
from smallwits.run_files import CHECKPOINT, CONFIG
from smallwits.training.loading import family_of, load_agent
from smallwits.training.run import Run

GAMES = {"tictactoe": TicTacToe(), "connect4": ConnectFour(), "cribbage": Policy.game}
RUNS_LISTED = 1000


class Catalogue:
    """An agent's id is `untrained:NAME`, `built-in:NAME` or `run:NAME`."""

    def __init__(self, root: Path, untrained: Mapping[str, Agent], trust: Collection[str]) -> None:
        self.root, self.untrained, self.trust = root.resolve(), untrained, tuple(trust)

    def listing(self) -> dict[str, list[dict[str, str]]]:
        """By game; runs come last, the newest first."""
        found = {
            name: [_entry("built-in", agent) for agent in family_of(game).built_in]
            for name, game in GAMES.items()
        }
        found["tictactoe"][:0] = [
            _entry("untrained", name, f"untrained {name}") for name in self.untrained
        ]
        saved = {path.parent: _version(path) for path in self.root.rglob(CHECKPOINT)}
        for folder in sorted(saved, key=saved.__getitem__, reverse=True)[:RUNS_LISTED]:
            with suppress(UserError):
                name = self.name_of(folder)
                choices = _choices(self.folder(name), _version(folder / CONFIG))
                label = f"{name} ({choices.get('experiment') or choices.get('model')})"
                found.get(choices.get("game", ""), []).append(
                    _entry("run", name, label) | {"learner": choices.get("learner", "")}
                )
        return found

    def agent(self, agent_id: str, game: str) -> Any:
        kind, _, name = agent_id.partition(":")
        if kind == "untrained" and name in self.untrained and game == "tictactoe":
            return self.untrained[name]
        if kind == "built-in" and name in family_of(GAMES[game]).built_in:
            return _load(name, game, (), 0)
        if kind == "run" and (checkpoint := self.folder(name) / CHECKPOINT).is_file():
            return _load(checkpoint.parent, game, self.trust, _version(checkpoint))
        raise UserError(f"there is no {game} agent {agent_id!r}; choose one from the list")

    def folder(self, name: str) -> Path:
        """A folder under the root, by its one plain name: no `..`, and no link."""
        with suppress(OSError, ValueError, RuntimeError):
            folder = (self.root / name).resolve()
            inside = (folder / CHECKPOINT).resolve().is_relative_to(self.root)
            if inside and name.isprintable() and self.name_of(folder) == name and folder.is_dir():
                return folder
        raise UserError(f"{name!r} is not a run in the served folder; choose one from the list")

    def name_of(self, folder: Path) -> str:
        return folder.relative_to(self.root).as_posix()

    def without_root(self, message: str) -> str:
        """The page needs no path of the server's."""
        return message.replace(f"{self.root}{os.sep}", "").replace(str(self.root), ".")


def _entry(kind: str, name: str, label: str | None = None) -> dict[str, str]:
    return {"id": f"{kind}:{name}", "kind": kind, "name": name, "label": label or name}


def _version(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


@lru_cache(maxsize=RUNS_LISTED)
def _choices(folder: Path, version: int) -> dict[str, str]:
    return Run(folder).read_config().choices


@lru_cache(maxsize=16)
def _load(agent: str | Path, game: str, trust: tuple[str, ...], version: int) -> Any:
    """A run that is still learning has a new version after each audit."""
    return load_agent(agent, GAMES[game], trust=trust)
