"""What the trainer asks of whatever measures an agent."""

from abc import ABC, abstractmethod
from typing import Generic

from PIL.Image import Image

from smallwits.core.agent import AgentT
from smallwits.core.metrics import Metrics, Report


class Evaluator(ABC, Generic[AgentT]):
    headline: tuple[str, ...] = ()
    """The tags that the progress bar shows."""

    @abstractmethod
    def report(self, agent: AgentT) -> Report:
        """The closing verdict."""

    def measure(self, agent: AgentT) -> Metrics:
        """The metrics for one point of the curves."""
        return self.report(agent).metrics

    def pictures(self, agent: AgentT) -> dict[str, Image]:
        return {}
