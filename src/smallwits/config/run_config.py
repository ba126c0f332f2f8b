"""A run's whole config, as plain values."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field

from smallwits.bounds import Count, Seed
from smallwits.training.settings import checked

Part: TypeAlias = dict[str, Any]
"""A class, by its dotted name under `_target_`, and its options."""

GROUPS = ("game", "model", "learner", "encoding", "optimizer", "data", "player", "evaluator")
ADJUSTABLE = ("games", "epochs", "audit_every", "device", "threads", "compiled")
"""The keys that a resumed run may change."""


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    game: Part
    learner: Part
    evaluator: Part
    model: Part | None = None
    encoding: Part | None = None
    optimizer: Part | None = None
    data: Part | None = None
    player: Part | None = None
    seed: Seed
    games: Count
    epochs: Count
    folds: Annotated[int, Field(ge=2, le=100)] | None
    folds_by: Literal["rows", "board", "symmetry"]
    audit_every: Count | None
    device: str
    threads: Annotated[int, Field(ge=1, le=1024)]
    compiled: bool
    choices: dict[str, str] = field(default_factory=dict)
    """The option picked in each config group."""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        return cls(**checked(cls, values))

    def parts(self) -> dict[str, Part]:
        return {group: part for group in GROUPS if (part := getattr(self, group)) is not None}

    def name(self, group: str) -> str:
        """As a user types it: `model=value_net`."""
        return f"{group}={self.choices.get(group, 'null')}"

    def flat(self) -> dict[str, Any]:
        """Every value by its dotted key; a group's own key holds the option picked."""
        values = {k: v for k, v in asdict(self).items() if k not in (*GROUPS, "choices")}
        for group, part in self.parts().items():
            values |= {f"{group}.{key}": value for key, value in part.items()}
        return {g: self.choices[g] for g in ("experiment", *GROUPS) if g in self.choices} | values
