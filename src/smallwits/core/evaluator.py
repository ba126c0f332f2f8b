"""The `Evaluator` interface, through which the trainer measures an agent."""

from abc import ABC, abstractmethod
from typing import Any, Generic

from PIL.Image import Image

from smallwits.core.agent import AgentT
from smallwits.core.metrics import Metrics, Report


class Evaluator(ABC, Generic[AgentT]):
    headline: tuple[str, ...] = ()
    """The names of the metrics that the progress bar shows."""

    @abstractmethod
    def report(self, agent: AgentT) -> Report:
        """The full measurement that ends a run, with its verdict in words."""

    def measure(self, agent: AgentT) -> Metrics:
        """The metrics for one point of the training curves. It may be cheaper than `report`."""
        return self.report(agent).metrics

    def pictures(self, agent: AgentT) -> dict[str, Image]:
        """Images to log in TensorBoard, by tag."""
        return {}

    def state_dict(self) -> dict[str, Any]:
        """What one `measure` remembers for the next, as tensors and plain values."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """`state` may be empty, if the run is from before the evaluator remembered anything."""
