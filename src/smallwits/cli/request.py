"""What `evaluate`, `play` and `analyze` have in common: typed settings, and an agent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar

import torch

from smallwits.cli.hints import next_command
from smallwits.config.build import build_game, foreign_modules
from smallwits.config.checks import checked, checked_value, parameters
from smallwits.config.compose import Job
from smallwits.config.run_config import GROUPS
from smallwits.core.agent import BaseAgent
from smallwits.core.errors import UserError, unknown_key
from smallwits.core.game import BaseGame
from smallwits.registry import spec_of
from smallwits.training.loading import load_agent, newest_run, own_agent_module

OUTPUTS = Path("outputs")
Result = TypeVar("Result")


@dataclass
class Request:
    """A subclass adds the keys that its command has for every game."""

    agent: str | None
    trust: list[str]
    game_keys: dict[str, Any]
    """The others that are set. The game's own command says which it takes."""

    @classmethod
    def of(cls, job: Job) -> Self:
        values = {key: value for key, value in job.values.items() if key not in GROUPS}
        training_only = set(GROUPS) - {"game"}
        for key in training_only.intersection(key.partition(".")[0] for key in job.typed):
            raise unknown_key(key, ["game", *values])
        shared = {key: value for key, value in values.items() if key in parameters(cls)}
        others = {k: v for k, v in values.items() if k not in shared and v is not None}
        return cls(**checked(cls, shared | {"game_keys": others}))

    def load(self, job: Job, command: str) -> BaseAgent:
        """The agent named, or else the newest run's, or else the game's default."""
        torch.set_num_threads(1)  # A search's small batches crawl if a second thread must wait.
        part = job.values.get("game")
        self.trust += foreign_modules([part] if part else [])
        game = build_game(part, self.trust) if part else None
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
        return self.load_named(self.agent, game)

    def load_named(self, name: str, game: BaseGame[Any] | None) -> BaseAgent:
        # A module that the user names on the command line is one that they trust.
        return load_agent(name, game, trust=[*self.trust, own_agent_module(name) or ""])

    def bind(self, command: Callable[..., Result], agent: BaseAgent) -> Callable[..., Result]:
        """The game's command, given the agent and the game's own keys."""
        hints = parameters(command)
        for key in self.game_keys.keys() - hints.keys():
            raise UserError(
                f"{key} means nothing in {type(agent.game).__name__};"
                " leave it out, or name its game with game="
            )
        self.game_keys = {k: checked_value(k, v, hints[k]) for k, v in self.game_keys.items()}
        return partial(command, agent, **self.game_keys)
