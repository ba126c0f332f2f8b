"""The table of Q values that Q-learning and SARSA share. They differ only in their update."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from torch import Tensor

from smallwits.agents.table import TableAgent
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.learners.model_free.learner import EpsilonGreedy
from smallwits.models import Table
from smallwits.solvers.index import Index


@dataclass(kw_only=True, eq=False)
class TabularLearner(EpsilonGreedy):
    model: Table
    step_size: Annotated[float, Field(gt=0, le=1)]
    symmetry: bool

    def __post_init__(self) -> None:
        if self.device != "cpu":
            raise UserError("model=table is updated only on the CPU; use device=cpu")
        super().__post_init__()
        self.table = TableAgent(self.game, self.symmetry)
        self.value_indices = self.simulator.tabulate(self.table.value_indices, unfinished_only=True)

    def move_values(self, state: State) -> Tensor:
        # `value_indices` may reallocate `table.values`, so call it before reading that tensor.
        indices = self.value_indices(state)
        return self.table.values.take(indices)

    def agent(self) -> Agent:
        return self.table

    def state_dict(self) -> dict[str, Any]:
        states, values = self.table.index.states, self.table.values[: len(self.table.index)]
        return super().state_dict() | {"states": states.clone(), "values": values.clone()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        states, values, known = state["states"], state["values"], self.table.index.states
        # Numba does not check array bounds, so a table of the wrong size must be refused here.
        has_right_shape = values.shape == (len(states), self.game.num_moves)
        if not (has_right_shape and states[: len(known)].equal(known)):
            raise ValueError("the stored table is for another game")
        self.table.index, self.table.values = Index(states), values.float().contiguous()
