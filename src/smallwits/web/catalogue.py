"""The games and agents that the server offers. A request can choose only from these."""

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
from smallwits.core.game import BaseGame, Game, require_traits, title
from smallwits.core.registry import DEFAULT_GAME, GAMES, spec_named, spec_of
from smallwits.core.run_files import CHECKPOINT
from smallwits.core.traits import BOARD
from smallwits.training.job import learner_for
from smallwits.training.loading import load_agent
from smallwits.web.learners import description_of
from smallwits.web.runs import Runs, modified_at

SECONDS_TO_WAIT = 60
KEYS_NOT_IN_LABELS = (
    "game",
    "learner",
    "games",
    "audit_every",
    "device",
    "trust",
    "resume",
)
"""Config keys that a run's label leaves out, as they do little to tell runs apart."""


class NamedAgent(NamedTuple):
    """The agent given on the command line, as in `serve agent=bot.py:leftmost`."""

    name: str
    agent: BaseAgent


class Catalogue:
    """Looks up games and agents by the ids that the page sends.

    A game's id is its name followed by any non-default options, as in `hex size=4`. An agent's id
    is `untrained:NAME`, `built-in:NAME`, `run:NAME`, or `named:` for the `NamedAgent`.
    """

    def __init__(
        self,
        root: Path,
        trust: Collection[str],
        game: BaseGame | None = None,
        named: NamedAgent | None = None,
    ) -> None:
        self.runs, self.trust, self.named = Runs(root), tuple(trust), named
        self._games, self._titles = dict[str, BaseGame](), dict[str, str]()
        self._untrained, self._named_lock = dict[tuple[str, str], BaseAgent](), threading.Lock()
        for name, spec in ((name, spec_named(name)) for name in GAMES):
            for heading, options in spec.boards.items():
                self._titles[self._add(spec.game_class(**options))] = heading
            for label, model in spec.untrained.items():
                self._untrained[name, label] = _untrained(name, model)
        self.built_in = list(self._titles)
        self._named_game = self._add(game) if game else None
        self.first_game = (
            self._named_game if self._named_game and isinstance(game, Game) else DEFAULT_GAME
        )
        self._titles.setdefault(self.first_game, title(self._games[self.first_game]))

    def board_titles(self) -> dict[str, str]:
        """Maps id to title for each board game that is built in, given to `serve`, or in a run."""
        ids = [
            *self.built_in,
            self.first_game,
            *(id_of(c.game) for c in self.runs.configs().values()),
        ]
        return {key: self.title(key) for key in ids if _may_be_a_board_game(key.split()[0])}

    def title(self, game_id: str) -> str:
        return self._titles.get(game_id, game_id)

    def board_game(self, game_id: str) -> Game | None:
        return game if isinstance(game := self._find(game_id), Game) else None

    def game(self, game_id: str) -> BaseGame:
        if not (game := self._find(game_id)):
            raise UserError(f"there is no game {game_id!r:.80}; choose one from the list")
        return game

    def agent_list(self, game: str) -> list[dict[str, str | bool]]:
        """The opponents for a game, with saved runs last. One of them is marked as the default."""
        labels = self._agent_labels(game)
        default = self._default_agent(game, labels)
        return [
            {"id": agent_id, "label": label, "is_default": agent_id == default}
            for agent_id, label in labels.items()
        ]

    def agent(self, agent_id: str, game_id: str) -> Any:
        (kind, _, name), game = agent_id.partition(":"), self.game(game_id)
        if kind == "named" and self.named and game_id == self._named_game:
            return self.named.agent
        if kind == "untrained" and (game_id, name) in self._untrained:
            return self._untrained[game_id, name]
        if kind == "built-in" and name in spec_of(game).agents:
            return _cached_agent(name, game, ()).at(0)
        if kind == "run" and (checkpoint := self.runs.folder(name) / CHECKPOINT).is_file():
            return _cached_agent(checkpoint.parent, game, self.trust).at(modified_at(checkpoint))
        raise UserError(f"there is no {game_id} agent {agent_id!r}; choose one from the list")

    @contextmanager
    def exclusive_use(self, agent_id: str) -> Iterator[None]:
        """Lets one request at a time use the `NamedAgent`, since it may not be thread-safe."""
        lock = self._named_lock if agent_id.partition(":")[0] == "named" else threading.Lock()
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
                game = build_game(parts[game_id], self.trust)
                require_traits(game, BOARD, "the browser app", "use play, in the terminal")
                self._games[game_id] = game
        return self._games.get(game_id)

    def _agent_labels(self, game_id: str) -> dict[str, str]:
        """Maps id to label for each agent that can play the game, in the order of the list."""
        spec = spec_of(game := self.game(game_id))
        labels, unfit = {}, spec.unfit(game)
        if self.named and game_id == self._named_game:
            labels["named:"] = spec.agent_labels.get(self.named.name, self.named.name)
        for its_game, name in self._untrained:
            if its_game == game_id:
                labels[f"untrained:{name}"] = f"Beginner: untrained {name}"
        for name in spec.agents:
            if name not in unfit:
                labels[f"built-in:{name}"] = spec.agent_labels.get(name, name)
        for name, config in self.runs.configs().items():
            if id_of(config.game) == game_id:
                labels[f"run:{name}"] = run_label(name, config)
        return labels

    def _default_agent(self, game_id: str, agent_ids: Collection[str]) -> str:
        """The preselected opponent: the one given to `serve`, else an untrained one, else (for a
        game that is not built in) a saved run, else a built-in agent.
        """
        preferred = ["named:", "untrained:"]
        if game_id not in self.built_in:
            preferred.append("run:")
        for agent_id in agent_ids:
            if agent_id.startswith(tuple(preferred)):
                return agent_id
        game = self.game(game_id)
        name = spec_of(game).default_agent(game, "play")
        # `perfect` is never the default, because it may spend a minute solving the game first.
        if name == "perfect" or f"built-in:{name}" not in agent_ids:
            name = "minimax"
        return f"built-in:{name}"


def _may_be_a_board_game(name: str) -> bool:
    """A user's game may, since it is not imported to find out. Only board games have `prove`."""
    return name not in GAMES or spec_named(name).commands.prove is not None


def id_of(part: Part) -> str:
    """The id of the game that a config describes. No user's module is imported to find it."""
    target = str(part.get("_target_"))
    name = next((n for n, package in GAMES.items() if target.startswith(f"{package}.")), None)
    known = inspect.signature(spec_named(name).game_class).parameters if name else {}
    defaults = {key: parameter.default for key, parameter in known.items()} | {"_target_": target}
    options = (f"{k}={as_typed(v)}" for k, v in sorted(part.items()) if defaults.get(k, ...) != v)
    return " ".join([name or target, *options])


def run_label(name: str, config: RunConfig) -> str:
    """A run's learner, its overrides and its name: "Matchboxes beads=7 (my_run)"."""
    kind, values = description_of(config), config.flat()
    if values.get("model") == kind.model:
        del values["model"]
    settings = [
        f"{key.rpartition('.')[2]}={as_typed(values[key])}"
        for key in config.typed
        if key in values and key not in KEYS_NOT_IN_LABELS and not key.startswith("game.")
    ]
    return f"{' '.join([kind.title, *settings])} ({name})"


@cache
def _untrained(game: str, model: str) -> BaseAgent:
    return learner_for(f"game={game}", model).agent()


class _LatestAgent:
    """Caches only the newest checkpoint of an agent.

    A run in training saves a new one after each audit, and each may take gigabytes.
    """

    def __init__(self, name: str | Path, game: BaseGame, trust: tuple[str, ...]) -> None:
        self._load, self._lock = partial(load_agent, name, game, trust=trust), threading.Lock()
        self._loaded: dict[int, BaseAgent] = {}

    def at(self, saved_at: int) -> BaseAgent:
        with self._lock:
            if saved_at not in self._loaded:
                self._loaded.clear()
                self._loaded[saved_at] = self._load()
            return self._loaded[saved_at]


_cached_agent = lru_cache(maxsize=16)(_LatestAgent)
