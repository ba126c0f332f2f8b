"""What `evaluate`, `play` and `analyze` have in common: typed settings, and an agent."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import torch

from smallwits.cli import board_commands, cribbage_commands
from smallwits.cli.config import Job
from smallwits.cli.hints import next_command
from smallwits.cribbage import Cribbage
from smallwits.errors import UserError, unknown_key
from smallwits.games import ConnectFour, Game
from smallwits.training.assembly import build_game, foreign_modules
from smallwits.training.loading import load_agent, newest_run, own_policy_module
from smallwits.training.recipe import GROUPS
from smallwits.training.settings import checked, parameters

OUTPUTS = Path("outputs")
COMMANDS = {Game: board_commands, Cribbage: cribbage_commands}
"""Each kind of game has its own three commands, whose keyword-only parameters are its own keys."""


@dataclass
class Request:
    agent: str | None
    trust: list[str]
    without_a_run: ClassVar = {Cribbage: "expert", ConnectFour: "connect4_pretrained"}

    @classmethod
    def of(cls, job: Job) -> Self:
        training_only = set(GROUPS) - {"game"}
        for key in training_only.intersection(key.partition(".")[0] for key in job.typed):
            raise unknown_key(key, ["game", *parameters(cls)])
        return cls(**checked(cls, {k: v for k, v in job.values.items() if k not in GROUPS}))

    def load(self, job: Job) -> Any:
        """The agent named, or else the newest run's."""
        torch.set_num_threads(1)  # A search's small batches crawl if a second thread must wait.
        part = job.values.get("game")
        self.trust += foreign_modules([part] if part else [])
        game = build_game(part, self.trust) if part else None
        if self.agent is None:
            run = newest_run(OUTPUTS, job.choices.get("game"))
            self.agent = str(run.folder) if run else self.without_a_run.get(type(game))
            if self.agent is None:
                train = next_command("train", *([f"game={job.choices['game']}"] if part else []))
                raise UserError(
                    f"there is no run under {OUTPUTS}/; give agent=..., or run: {train}"
                )
            print(f"Using {'the newest run' if run else 'a built-in'}: agent={self.agent}")
        return self.load_named(self.agent, game)

    def load_named(self, name: str, game: Any) -> Any:
        # A module that the user names on the command line is one that they trust.
        return load_agent(name, game, trust=[*self.trust, own_policy_module(name) or ""])

    def command(self, name: str, agent: Any, *keys: str) -> Callable[..., Any]:
        """The agent's kind of game's command, given those of `keys` that are set."""
        (function,) = (getattr(m, name) for k, m in COMMANDS.items() if isinstance(agent.game, k))
        given = {key: value for key in keys if (value := getattr(self, key)) is not None}
        for key in given.keys() - function.__annotations__.keys():
            raise UserError(
                f"{key} means nothing in {type(agent.game).__name__};"
                " leave it out, or name its game with game="
            )
        return partial(function, agent, **given)
