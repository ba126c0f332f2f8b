"""The interface between a learning algorithm and the trainer."""

from abc import ABC, abstractmethod
from typing import Any, Generic, Literal

from torch import Tensor

from smallwits.core.agent import AgentT
from smallwits.core.metrics import Metrics, Report
from smallwits.core.traits import BOARD


class Learner(ABC, Generic[AgentT]):
    """A learning algorithm. The trainer calls `step` until the budget is spent."""

    unit: Literal["games", "epochs"] = "games"
    """What `progress` counts. It is also the config key of the budget, as in `games=1000`."""
    progress: int = 0
    allowed_traits = BOARD
    """What a game may have, such as chance, for this learner to be sound in it."""
    headline: tuple[str, ...] = ()
    """Names of the metrics from `report` that the progress line shows during training."""

    @abstractmethod
    def step(self, limit: int) -> Metrics:
        """Train for at least 1 and at most `limit` units, and return mean metrics over them.

        The weights must not depend on how a run is divided into steps. Otherwise audits and
        resuming would change the result.
        """

    @abstractmethod
    def agent(self) -> AgentT:
        """The agent that plays with what has been learned so far."""

    @abstractmethod
    def state_dict(self) -> dict[str, Any]:
        """Everything that training changes, including `progress`, as tensors and plain values."""

    @abstractmethod
    def load_state_dict(self, state: dict[str, Any]) -> None: ...

    def network_state(self) -> dict[str, Tensor] | None:
        """The weights that `init_from` takes from this learner. None if it has no network."""
        return self.state_dict().get("network")

    def warm_start(self, network_state: dict[str, Tensor]) -> None:
        """Take another run's `network_state`, before training starts."""
        self.load_state_dict(self.state_dict() | {"network": network_state})

    def has_finished(self) -> bool:
        """Whether there is nothing left to learn. If so, the run ends before its budget does."""
        return False

    def describe(self) -> str:
        """A description of the setup, which the trainer prints before training starts."""
        return type(self).__name__

    def report(self) -> Report:
        """Metrics of the run so far, logged at each audit, and text to print when it ends."""
        return Report({}, "")
