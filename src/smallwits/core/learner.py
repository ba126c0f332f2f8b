"""The Learner seam."""

from abc import ABC, abstractmethod
from typing import Any, Generic, Literal

from smallwits.core.agent import AgentT
from smallwits.core.metrics import Metrics, Report


class Learner(ABC, Generic[AgentT]):
    unit: Literal["games", "epochs"] = "games"
    """What `progress` counts, and the config key that holds its budget."""
    progress: int = 0
    headline: tuple[str, ...] = ()
    """The tags of its `report` to show while it trains."""

    @abstractmethod
    def step(self, limit: int) -> Metrics:
        """Advance by at least 1 and at most `limit` units, and return means over them.

        What is learned must not depend on how the limits cut the run up.
        """

    @abstractmethod
    def agent(self) -> AgentT:
        """The agent as it now stands."""

    @abstractmethod
    def state_dict(self) -> dict[str, Any]:
        """Everything that changes with training, `progress` too, as tensors and plain values."""

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None: ...

    def has_finished(self) -> bool:
        """Whether it has nothing left to learn, which ends the run before its budget."""
        return False

    def describe(self) -> str:
        """A line for the start of the log."""
        return type(self).__name__

    def report(self) -> Report:
        """Metrics of the run so far, logged at each audit, and any words for the end."""
        return Report({}, "")
