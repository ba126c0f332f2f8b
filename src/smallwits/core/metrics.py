"""The result of a measurement: numbers by name, and a report that adds text for people."""

from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

Metrics: TypeAlias = dict[str, float]
"""Numbers by metric name (the TensorBoard tag), such as {"train/loss": 0.1}."""


@dataclass(frozen=True)
class Report:
    metrics: Metrics
    text: str
    details: dict[str, object] = field(default_factory=dict)
    """Entries of result.json that are not numbers, such as the moves of a losing game."""

    def __add__(self, other: "Report") -> Self:
        return replace(
            self,
            metrics=self.metrics | other.metrics,
            text=f"{self.text}\n{other.text}".strip("\n"),
            details=self.details | other.details,
        )
