"""What `evaluate`, `play` and `analyze` have in common: typed settings, and an agent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from smallwits.cli.config import Job
from smallwits.cli.hints import next_command
from smallwits.errors import UserError, unknown_key
from smallwits.training.assembly import build_game, foreign_modules
from smallwits.training.loading import load_agent, newest_run
from smallwits.training.recipe import GROUPS
from smallwits.training.settings import checked, parameters

OUTPUTS = Path("outputs")


@dataclass
class Request:
    agent: str | None
    trust: list[str]

    @classmethod
    def of(cls, job: Job) -> Self:
        training_only = set(GROUPS) - {"game"}
        for key in training_only.intersection(key.partition(".")[0] for key in job.typed):
            raise unknown_key(key, ["game", *parameters(cls)])
        return cls(**checked(cls, {k: v for k, v in job.values.items() if k not in GROUPS}))

    def load(self, job: Job) -> Any:
        """The agent named, or else the newest run's."""
        part = job.values.get("game")
        self.trust += foreign_modules([part] if part else [])
        game = build_game(part, self.trust) if part else None
        if self.agent is None:
            run = newest_run(OUTPUTS, job.choices.get("game"))
            if run is None:
                train = next_command("train", *([f"game={job.choices['game']}"] if part else []))
                raise UserError(
                    f"there is no run under {OUTPUTS}/; give agent=..., or run: {train}"
                )
            self.agent = str(run.folder)
            print(f"Using the newest run: agent={self.agent}")
        return load_agent(self.agent, game, trust=self.trust)
