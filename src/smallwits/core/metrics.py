"""The result of a measurement: numbers by name, and a report that adds text for people."""

from dataclasses import dataclass
from typing import TypeAlias

Metrics: TypeAlias = dict[str, float]
"""Numbers by metric name (the TensorBoard tag), such as {"train/loss": 0.1}."""


@dataclass(frozen=True)
class Report:
    metrics: Metrics
    text: str

    def __add__(self, other: "Report") -> "Report":
        return Report(self.metrics | other.metrics, f"{self.text}\n{other.text}".strip("\n"))
