"""The settings that every command with an `agent` key shares, and the loading of that agent."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

import torch

from smallwits.cli.hints import next_command
from smallwits.config.build import build_game, foreign_modules
from smallwits.config.checks import checked, checked_value, parameters
from smallwits.config.compose import Job
from smallwits.config.run_config import GROUPS, Part
from smallwits.core.agent import Agent, BaseAgent
from smallwits.core.bounds import MoveSeconds
from smallwits.core.errors import UserError, unknown_key
from smallwits.core.game import BaseGame, class_name, title
from smallwits.core.registry import spec_of
from smallwits.outside.faults import MOVE_SECONDS
from smallwits.outside.names import Code, is_onnx
from smallwits.training.loading import OUTPUTS, load_agent, load_consented, newest_run
from smallwits.training.signals import interrupt_on_stop

Result = TypeVar("Result")


@dataclass
class AgentSettings:
    """The config keys for loading an agent. A command's subclass adds that command's own keys."""

    agent: str | None
    trust: list[str]
    move_seconds: MoveSeconds | None
    encoding: Part | None
    """The board encoding that an ONNX file expects, if smallwits did not export the file."""
    game_keys: dict[str, Any]
    """The keys that only some games have, such as `depth` or `hand`, if they were given."""

    @classmethod
    def of(cls, job: Job) -> Self:
        has_onnx = any(is_onnx(job.values.get(key)) for key in ("agent", "opponent"))
        values = split_game_keys(job, cls, ["encoding"] if has_onnx else [])
        return cls(**checked(cls, values | {"encoding": typed_encoding(job)}))

    @property
    def to_store(self) -> dict[str, Any]:
        """The settings to record in result.json."""
        own = {"move_seconds": self.move_seconds, "encoding": self.encoding}
        return self.game_keys | {key: value for key, value in own.items() if value}

    def game(self, job: Job) -> BaseGame | None:
        """Builds the game that `game=` names, if any, and adds its module to `trust`."""
        part = job.values.get("game")
        self.trust += foreign_modules(filter(None, [part, self.encoding]))
        return build_game(part, self.trust) if part else None

    def load(self, job: Job, command: str) -> BaseAgent:
        """The agent named, or else the newest run's, or else the game's default."""
        torch.set_num_threads(1)  # A search's batches are so small that more threads slow it.
        part, game = job.values.get("game"), self.game(job)
        spec = spec_of(game) if game else None
        if self.agent is None and spec and command in spec.ignores_runs:
            self.agent = spec.default_agent(game, command)
        if self.agent is None:
            run = newest_run(OUTPUTS, job.choices.get("game"), part)
            default = spec.default_agent(game, command) if spec else None
            self.agent = str(run.folder) if run else default
            if self.agent is None:
                train = next_command("train", *([f"game={job.choices['game']}"] if part else []))
                raise UserError(
                    f"there is no run under {OUTPUTS}/; give agent=..., or run: {train}"
                )
            print(f"Using {'the newest run' if run else 'a built-in'}: agent={self.agent}")
            return load_agent(self.agent, game, trust=self.trust)
        agent = self.load_named(self.agent, game)
        if game is None and (Code.named(self.agent) or self.encoding):
            print(f"The game is {title(agent.game)}; for another, give game=.")
        return agent

    def load_named(self, name: str, game: BaseGame | None) -> BaseAgent:
        if Code.named(name):
            interrupt_on_stop()  # So that a stop also ends the agent's own process.
        seconds = self.move_seconds or MOVE_SECONDS
        return load_consented(name, game, self.trust, seconds, self.encoding)

    def bind(self, command: Callable[..., Result], agent: BaseAgent) -> Callable[..., Result]:
        """Binds the agent and `game_keys` to `command`. Refuses keys that it does not take."""
        self.game_keys = checked_game_keys(command, self.game_keys, agent.game)
        return partial(command, agent, **self.game_keys)


def split_game_keys(job: Job, settings: type, groups: Collection[str] = ()) -> dict[str, Any]:
    """The job's values for a class of settings. The others that were given go into `game_keys`.

    It refuses any config group but `game` and `groups`.
    """
    values = {key: value for key, value in job.values.items() if key not in GROUPS}
    for key in {key.partition(".")[0] for key in job.typed} & set(GROUPS) - {"game", *groups}:
        raise unknown_key(key, ["game", *values])
    shared = {key: value for key, value in values.items() if key in parameters(settings)}
    others = {k: v for k, v in values.items() if k not in shared and v is not None}
    return shared | {"game_keys": others}


def checked_game_keys(
    command: Callable[..., object], keys: dict[str, Any], game: BaseGame
) -> dict[str, Any]:
    hints = parameters(command)
    for key in keys.keys() - hints.keys():
        raise UserError(
            f"{key} means nothing in {class_name(game)}; leave it out, or name its game with game="
        )
    return {key: checked_value(key, value, hints[key]) for key, value in keys.items()}


def described(agent: BaseAgent) -> dict[str, str]:
    """For result.json: how the agent chooses its move, such as by a search of some length."""
    return {"agent_plays": agent.best_name} if isinstance(agent, Agent) else {}


def typed_encoding(job: Job) -> Part | None:
    """The encoding that the user named for an ONNX file, if any.

    `symmetry` defaults to false here, because an outside network expects the board unrotated.
    """
    if not any(key.partition(".")[0] == "encoding" for key in job.typed):
        return None
    part = job.values["encoding"]
    return (
        part | {"symmetry": False}
        if "symmetry" in part and "encoding.symmetry" not in job.typed
        else part
    )
