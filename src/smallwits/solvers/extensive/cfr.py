"""Counterfactual regret minimization, with the two players updated in turn.

`cfr` is Zinkevich et al. (2007), `plus` is Tammelin (2014), and `discounted` is Brown and Sandholm
(2019), with their exponents 1.5, 0 and 2.
"""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from smallwits.core.game import SEATS
from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Floats, Numbers
from smallwits.solvers.extensive.sequence_form import SequenceForm, plan_of

Variant: TypeAlias = Literal["cfr", "plus", "discounted"]


class Weights(NamedTuple):
    positive: float
    """The factor on each positive regret, after an iteration's has been added."""
    negative: float
    average: float
    """The weight of the iteration's plan in the average."""

    @classmethod
    def of(cls, variant: Variant, iteration: int) -> "Weights":
        t = float(iteration)
        if variant == "discounted":
            return cls(t**1.5 / (t**1.5 + 1), 0.5, t**2)
        return cls(1.0, 0.0, t) if variant == "plus" else cls(1.0, 1.0, 1.0)


class RegretMinimizer:
    """Its state is `iterations`, `regrets` and `summed_plans`. The average policy converges."""

    def __init__(self, form: SequenceForm, variant: Variant) -> None:
        self.form, self.variant, self.iterations = form, variant, 0
        sizes = {sign: treeplex.first[-1] for sign, treeplex in form.treeplexes.items()}
        self.regrets = {sign: np.zeros(size) for sign, size in sizes.items()}
        self.summed_plans = {sign: np.zeros(size) for sign, size in sizes.items()}

    def iterate(self, count: int) -> None:
        treeplexes, regrets = self.form.treeplexes, self.regrets
        policies = {sign: _matched(treeplexes[sign].first, regrets[sign]) for sign in regrets}
        plans = {sign: plan_of(*treeplexes[sign], policies[sign]) for sign in regrets}
        for _ in range(count):
            self.iterations += 1
            weights = Weights.of(self.variant, self.iterations)
            for sign in SEATS.values():
                gradient = self.form.gradient(sign, plans[-sign])
                own = regrets[sign], policies[sign], plans[sign], self.summed_plans[sign]
                _update(*treeplexes[sign], gradient, *own, *weights)

    def average(self, sign: int) -> Floats:
        """[sequences]: the average policy's probability of each one's last move."""
        return _matched(self.form.treeplexes[sign].first, self.summed_plans[sign])


@jit(inline="always")
def _match(start: Any, stop: Any, weights: Floats, probabilities: Floats) -> None:
    """Regret matching: probabilities in proportion to the positive weights, or else uniform."""
    total = 0.0
    for sequence in range(start, stop):
        total += max(weights[sequence], 0)
    for sequence in range(start, stop):
        probabilities[sequence] = max(weights[sequence], 0) / total if total else 1 / (stop - start)


@jit(nogil=True)
def _matched(first: Numbers, weights: Floats) -> Floats:
    probabilities = np.ones(len(weights))
    for state in range(len(first) - 1):
        _match(first[state], first[state + 1], weights, probabilities)
    return probabilities


@jit(nogil=True, error_model="numpy")
def _update(
    first: Numbers,
    parents: Numbers,
    gradient: Floats,
    regrets: Floats,
    policy: Floats,
    plan: Floats,
    summed_plans: Floats,
    positive: float,
    negative: float,
    average: float,
) -> None:
    """One player's update, in place. `gradient` becomes each move's counterfactual value."""
    for state in range(len(parents) - 1, -1, -1):
        start, stop, value = np.uint64(first[state]), np.uint64(first[state + 1]), 0.0
        for sequence in range(start, stop):
            value += policy[sequence] * gradient[sequence]
        gradient[parents[state]] += value
        for sequence in range(start, stop):
            regret = regrets[sequence] + gradient[sequence] - value
            regrets[sequence] = regret * (positive if regret > 0 else negative)
        _match(start, stop, regrets, policy)
    for state in range(len(parents)):
        for sequence in range(np.uint64(first[state]), np.uint64(first[state + 1])):
            summed_plans[sequence] += average * plan[sequence]
            plan[sequence] = plan[parents[state]] * policy[sequence]
