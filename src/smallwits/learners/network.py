"""What every self-play learner with gradients shares: its keys, its schedule and its logs."""

from dataclasses import dataclass
from typing import Any

from torch.optim import LBFGS

from smallwits.core.bounds import Positive
from smallwits.core.encoding import Encoding
from smallwits.core.errors import UserError
from smallwits.core.metrics import Metrics, Report
from smallwits.learners.rounds import RoundLearner, RowsT, Stateful
from smallwits.optim.descent import Descent, NetworkFactory, OptimizerFactory, check_output
from smallwits.optim.schedules import Schedule

ILLEGAL = -1e9
"""The output given to illegal moves. With -inf, the entropy would contain 0 * -inf, a NaN."""


@dataclass(kw_only=True, eq=False)
class NetworkLearner(RoundLearner[RowsT]):
    """A subclass calls `build_network`, and learns by `self.descent.optimize`."""

    encoding: Encoding
    model: NetworkFactory
    optimizer: OptimizerFactory
    scheduler: Schedule | None = None
    max_grad_norm: Positive | None = None

    def build_network(self, outputs: int) -> None:
        self.descent = self.new_descent(outputs)
        self.network = self.descent.network
        self.checkpointed: Stateful = self.descent
        """Saves and loads the network and the optimizer: `descent`, or something that wraps it."""

    def new_descent(self, outputs: int) -> Descent:
        """A new network, with an optimizer of its own."""
        network = self.model(self.encoding.width, outputs).to(self.device)
        check_output(network, self.encoding(self.game.initial(2, "cpu")).to(self.device), outputs)
        optimizer = self.optimizer(network.parameters())
        if isinstance(optimizer, LBFGS):
            raise UserError(
                "optimizer=lbfgs needs a fixed data set; choose optimizer=amsgrad, adam or sgd,"
                " or learner=supervised"
            )
        return Descent(network, optimizer, self.scheduler, self.max_grad_norm)

    def step(self, limit: int) -> Metrics:
        self.descent.set_lr(*self.constant_lr_span())
        return super().step(limit) | self.descent.metrics()

    def constant_lr_span(self) -> tuple[int, int]:
        """The games that share the current learning rate: those of this round."""
        start = self.round_number * self.parallel_games
        return start, start + self.parallel_games

    def report(self) -> Report:
        return super().report() + Report({"train/updates": self.descent.updates}, "")

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | self.checkpointed.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        self.checkpointed.load_state_dict(state)
