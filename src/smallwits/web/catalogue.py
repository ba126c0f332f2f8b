"""The agents that a request may name: untrained ones, built-ins, and runs under one folder."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from smallwits.config.build import part_of
from smallwits.core.errors import UserError
from smallwits.registry import GAMES, spec_named
from smallwits.run_files import CHECKPOINT, CONFIG
from smallwits.training.job import learner_for
from smallwits.training.loading import load_agent
from smallwits.training.run import Run

RUNS_LISTED = 1000


class Catalogue:
    """An agent's id is `untrained:NAME`, `built-in:NAME` or `run:NAME`."""

    def __init__(self, root: Path, trust: Collection[str]) -> None:
        self.root, self.trust = root.resolve(), tuple(trust)
        self.specs = {game: spec_named(game) for game in GAMES}
        self.untrained = {
            (game, name): learner_for(f"game={game}", model).agent()
            for game, spec in self.specs.items()
            for name, model in spec.untrained.items()
        }

    def listing(self) -> dict[str, list[dict[str, str]]]:
        """By game; runs come last, the newest first."""
        found = {
            game: [_entry("untrained", name, f"untrained {name}") for name in spec.untrained]
            + [_entry("built-in", name) for name in spec.agents]
            for game, spec in self.specs.items()
        }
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
        if kind == "untrained" and (game, name) in self.untrained:
            return self.untrained[game, name]
        if kind == "built-in" and name in self.specs[game].agents:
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
    """None for a board of another size than the page draws."""
    config = Run(folder).read_config()
    name = config.choices.get("game", "")
    return config.choices if config.plays(name, part_of(spec_named(name).game_class())) else {}


@lru_cache(maxsize=16)
def _load(agent: str | Path, game: str, trust: tuple[str, ...], version: int) -> Any:
    """A run that is still learning has a new version after each audit."""
    return load_agent(agent, spec_named(game).game_class(), trust=trust)
