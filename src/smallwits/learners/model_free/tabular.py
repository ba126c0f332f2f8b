"""What Q-learning and SARSA share: all but the update."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field
from torch import Tensor

from smallwits.agents.table import TableAgent
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import State
from smallwits.learners.model_free.rounds import EpsilonGreedy
from smallwits.models import Table
from smallwits.solvers.index import Index


@dataclass(kw_only=True, eq=False)
class TabularLearner(EpsilonGreedy):
    model: Table
    step_size: Annotated[float, Field(gt=0, le=1)]
    symmetry: bool

    def __post_init__(self) -> None:
        if self.device != "cpu":
            raise UserError("a table learns one move after another, on the CPU; use device=cpu")
        super().__post_init__()
        self.table = TableAgent(self.game, self.symmetry)
        self.cells = self.arena.tabulated(self.table.cells)

    def move_values(self, state: State) -> Tensor:
        cells = self.cells(state)  # First, since it may replace the values with a larger tensor.
        return self.table.values.take(cells)

    def agent(self) -> Agent:
        return self.table

    def state_dict(self) -> dict[str, Any]:
        states, values = self.table.index.states, self.table.values[: len(self.table.index)]
        return super().state_dict() | {"states": states.clone(), "values": values.clone()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        super().load_state_dict(state)
        states, values, known = state["states"], state["values"], self.table.index.states
        # The compiled updates do not check their bounds.
        if values.shape != (len(states), self.game.num_moves) or not states[: len(known)].equal(
            known
        ):
            raise ValueError("a table for another game")
        self.table.index, self.table.values = Index(states), values.float().contiguous()
