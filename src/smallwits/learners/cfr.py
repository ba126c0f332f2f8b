"""CFR as a learner. An epoch is one iteration over the whole game, and no game is played.

The algorithm is in solvers/extensive/cfr.py. The agent is the average policy, which converges.
"""

from typing import Any

import torch

from smallwits.agents.information import SequenceTable
from smallwits.core.agent import Agent
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game
from smallwits.core.learner import Learner
from smallwits.core.metrics import Metrics
from smallwits.core.traits import ANY_GAME
from smallwits.models import Table
from smallwits.solvers.extensive.cfr import RegretMinimizer, Variant
from smallwits.solvers.extensive.solution import sequence_form_of

STATES_PER_STEP = 2_000_000
"""Keeps a step to a fraction of a second, so that a run can stop and show its progress."""


class CFR(Learner[Agent]):
    unit = "epochs"
    allowed_traits = ANY_GAME

    def __init__(self, game: Game, model: Table, variant: Variant, device: str = "cpu") -> None:
        if device != "cpu":
            raise UserError("learner=cfr runs only on the CPU; use device=cpu")
        self.game, self.form = game, sequence_form_of(game)
        self.minimizer = RegretMinimizer(self.form, variant)

    def step(self, limit: int) -> Metrics:
        self.minimizer.iterate(min(limit, 1 + STATES_PER_STEP // self.form.size))
        self.progress = self.minimizer.iterations
        return {}

    def agent(self) -> Agent:
        average = {sign: self.minimizer.average(sign) for sign in SEATS.values()}
        return SequenceTable(self.game, self.form, average)

    def describe(self) -> str:
        return f"Each epoch updates all {self.form.size:,} information states"

    def state_dict(self) -> dict[str, Any]:
        return {
            "iterations": self.progress,
            "information_states": self.form.signature.clone(),
            **{name: torch.from_numpy(array.copy()) for name, array in self._arrays().items()},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if not torch.equal(state["information_states"], self.form.signature):
            raise UserError("the game's rules have changed since this run; train it again")
        for name, array in self._arrays().items():
            array[:] = state[name].numpy()
        self.minimizer.match_regrets()
        self.progress = self.minimizer.iterations = state["iterations"]

    def _arrays(self) -> dict[str, Any]:
        seats = {name.lower(): self.minimizer.seats[sign] for name, sign in SEATS.items()}
        regrets = {f"regrets_{name}": own.regrets for name, own in seats.items()}
        return regrets | {f"summed_plans_{name}": own.summed_plans for name, own in seats.items()}
