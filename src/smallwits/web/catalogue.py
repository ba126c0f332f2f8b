"""The games and the agents that a request may name."""

import inspect
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from smallwits.config.build import build_game
from smallwits.config.game_part import part_of
from smallwits.config.run_config import Part, RunConfig, as_typed
from smallwits.core.agent import BaseAgent
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame, Game, title
from smallwits.core.registry import DEFAULT_GAME, GAMES, spec_named, spec_of
from smallwits.core.run_files import CHECKPOINT
from smallwits.training.job import learner_for
from smallwits.training.loading import load_agent
from smallwits.web.runs import Runs, version

SECONDS_TO_WAIT = 60
ROUTINE = ("game", "model", "experiment", "games", "audit_every", "device", "trust", "resume")
"""Typed keys that do not tell one run from another in a list."""


class Named(NamedTuple):
    """An agent that was named when the server started."""

    name: str
    agent: BaseAgent


class Catalogue:
    """A game's id is its name and any unusual options, as in `hex size=4`.

    An agent's is `untrained:NAME`, `built-in:NAME`, `run:NAME`, or `named:` for the server's own.
    """

    def __init__(
        self,
        root: Path,
        trust: Collection[str],
        game: BaseGame | None = None,
        named: Named | None = None,
    ) -> None:
        self.runs, self.trust, self.named = Runs(root), tuple(trust), named
        self._games, self._titles = dict[str, BaseGame](), dict[str, str]()
        self._untrained, self._turn = dict[tuple[str, str], BaseAgent](), threading.Lock()
        for name, spec in ((name, spec_named(name)) for name in GAMES):
            for heading, options in spec.boards.items():
                self._titles[self._add(spec.game_class(**options))] = heading
            for label, model in spec.untrained.items():
                self._untrained[name, label] = _untrained(name, model)
        self.built_in = list(self._titles)
        self._given = self._add(game) if game else None
        self.first = self._given if self._given and isinstance(game, Game) else DEFAULT_GAME
        self._titles.setdefault(self.first, title(self._games[self.first]))

    def boards(self) -> dict[str, str]:
        """By id, the title of each board game: built in, named at the start, or played by a run."""
        ids = [*self.built_in, self.first, *(id_of(c.game) for c in self.runs.configs().values())]
        return {
            key: self.title(key)
            for key in ids
            if key not in self._games or isinstance(self._games[key], Game)
        }

    def title(self, game_id: str) -> str:
        return self._titles.get(game_id, game_id)

    def is_board(self, game_id: str) -> bool:
        return isinstance(self._find(game_id), Game)

    def game(self, game_id: str) -> BaseGame:
        if not (game := self._find(game_id)):
            raise UserError(f"there is no game {game_id!r:.80}; choose one from the list")
        return game

    def listing(self, game: str | None = None) -> dict[str, list[dict[str, Any]]]:
        """The agents of that game, or of each at its usual size. The runs come last."""
        configs = self.runs.configs()
        ids = [game] if game else [key for key in self.built_in if key in GAMES]
        return {key: self._entries(key, configs) for key in ids}

    def agent(self, agent_id: str, game_id: str) -> Any:
        (kind, _, name), game = agent_id.partition(":"), self.game(game_id)
        if kind == "named" and self.named and game_id == self._given:
            return self.named.agent
        if kind == "untrained" and (game_id, name) in self._untrained:
            return self._untrained[game_id, name]
        if kind == "built-in" and name in spec_of(game).agents:
            return _kept(name, game, ()).at(0)
        if kind == "run" and (checkpoint := self.runs.folder(name) / CHECKPOINT).is_file():
            return _kept(checkpoint.parent, game, self.trust).at(version(checkpoint))
        raise UserError(f"there is no {game_id} agent {agent_id!r}; choose one from the list")

    @contextmanager
    def turn_with(self, agent_id: str) -> Iterator[None]:
        """Someone's own agent is asked by one request at a time."""
        lock = self._turn if agent_id.partition(":")[0] == "named" else threading.Lock()
        if not lock.acquire(timeout=SECONDS_TO_WAIT):
            raise UserError(
                "the agent is still busy with an earlier move; wait, or restart the server"
            )
        try:
            yield
        finally:
            lock.release()

    def _add(self, game: BaseGame) -> str:
        self._games[key := id_of(part_of(game))] = game
        return key

    def _find(self, game_id: str) -> BaseGame | None:
        if game_id not in self._games:
            parts = {id_of(config.game): config.game for config in self.runs.configs().values()}
            if game_id in parts:
                self._games[game_id] = build_game(parts[game_id], self.trust)
        return self._games.get(game_id)

    def _entries(self, game_id: str, configs: dict[str, RunConfig]) -> list[dict[str, Any]]:
        spec = spec_of(game := self.game(game_id))
        unfit = spec.unfit(game)
        named = [self.named.name] if self.named and game_id == self._given else []
        first = [
            *(
                _entry("named", name, spec.agent_labels.get(name)) | {"id": "named:"}
                for name in named
            ),
            *(_entry("untrained", n, f"untrained {n}") for g, n in self._untrained if g == game_id),
        ]
        built_in = [
            _entry("built-in", name, spec.agent_labels.get(name))
            for name in spec.agents
            if name not in unfit
        ]
        runs = [
            run_entry(n, config) for n, config in configs.items() if id_of(config.game) == game_id
        ]
        # `perfect` may have to solve the game first, so a minute would pass before the first move.
        default = spec.default_agent(game, "play")
        default = "minimax" if default in (None, "perfect", *unfit) else default
        own_runs = [] if game_id in self.built_in else runs
        usual = [*first, *own_runs, {"id": f"built-in:{default}"}][0]["id"]
        return [entry | {"usual": entry["id"] == usual} for entry in (*first, *built_in, *runs)]


def id_of(part: Part) -> str:
    """It imports nothing that the part names."""
    target = str(part.get("_target_"))
    name = next((n for n, package in GAMES.items() if target.startswith(f"{package}.")), None)
    known = inspect.signature(spec_named(name).game_class).parameters if name else {}
    usual = {key: parameter.default for key, parameter in known.items()} | {"_target_": target}
    options = (f"{k}={as_typed(v)}" for k, v in sorted(part.items()) if usual.get(k, ...) != v)
    return " ".join([name or target, *options])


def run_entry(name: str, config: RunConfig) -> dict[str, Any]:
    kind, values = config.choices.get("experiment") or config.choices.get("model"), config.flat()
    keys = (
        k for k in config.typed if k in values and k not in ROUTINE and not k.startswith("game.")
    )
    settings = [f"{key.rpartition('.')[2]}={as_typed(values[key])}" for key in keys]
    return _entry("run", name, f"{name} ({kind})") | {
        "learner": config.choices.get("learner", ""),
        "summary": f"{' '.join([str(kind), *settings])} ({name})",
    }


def _entry(kind: str, name: str, label: str | None = None) -> dict[str, Any]:
    return {"id": f"{kind}:{name}", "kind": kind, "name": name, "label": label or name}


@cache
def _untrained(game: str, model: str) -> BaseAgent:
    return learner_for(f"game={game}", model).agent()


class _Latest:
    """A run that is learning has a new version after each audit, and one may take gigabytes."""

    def __init__(self, name: str | Path, game: BaseGame, trust: tuple[str, ...]) -> None:
        self._load, self._lock = partial(load_agent, name, game, trust=trust), threading.Lock()
        self._by_version: dict[int, BaseAgent] = {}

    def at(self, version: int) -> BaseAgent:
        with self._lock:
            if version not in self._by_version:
                self._by_version.clear()
                self._by_version[version] = self._load()
            return self._by_version[version]


_kept = lru_cache(maxsize=16)(_Latest)
