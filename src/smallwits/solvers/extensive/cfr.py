"""Counterfactual regret minimization, with the two players updated in turn.

`cfr` is Zinkevich et al. (2007), `plus` is Tammelin (2014), and `discounted` is Brown and Sandholm
(2019), with their exponents 1.5, 0 and 2.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Floats, Numbers
from smallwits.solvers.extensive.sequence_form import SequenceForm, span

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


class Learned(NamedTuple):
    """One player's arrays, by sequence."""

    regrets: Floats
    summed_plans: Floats
    policy: Floats
    plan: Floats


class RegretMinimizer:
    """Its state is `iterations`, and each seat's regrets and summed plans."""

    def __init__(self, form: SequenceForm, variant: Variant) -> None:
        self.form, self.variant, self.iterations = form, variant, 0
        self.seats = {
            sign: Learned(*np.zeros((4, treeplex.first[-1]), form.precision))
            for sign, treeplex in form.treeplexes.items()
        }
        self.match_regrets()

    def match_regrets(self) -> None:
        """Sets each policy from its regrets. Call it after loading those."""
        for sign, own in self.seats.items():
            _match(*self.form.treeplexes[sign], own.regrets, own.policy, own.plan)

    def iterate(self, count: int) -> None:
        for _ in range(count):
            self.iterations += 1
            weights = Weights.of(self.variant, self.iterations)
            for sign, own in self.seats.items():
                gradient = self.form.gradient(sign, self.seats[-sign].plan)
                _update(*self.form.treeplexes[sign], *own, gradient, *weights)

    def average(self, sign: int) -> Floats:
        """[sequences]: the probability of each one's last move in the policy that converges."""
        own = self.seats[sign]
        policy, plan = np.empty(len(own.plan)), np.empty_like(own.plan)
        _match(*self.form.treeplexes[sign], own.summed_plans, policy, plan)
        return policy


@jit(nogil=True, error_model="numpy")
def _match(first: Numbers, parents: Numbers, weights: Floats, policy: Floats, plan: Floats) -> None:
    """Regret matching: probabilities in proportion to the positive weights, or else uniform."""
    policy[0] = plan[0] = 1
    for state in range(len(parents)):
        sequences, total = span(first, state), 0.0
        for sequence in sequences:
            total += max(weights[sequence], 0.0)
        reach = plan[np.uint64(parents[state])]
        for sequence in sequences:
            share = max(weights[sequence], 0.0) / total if total else 1 / len(sequences)
            policy[sequence], plan[sequence] = share, reach * share


@jit(nogil=True)
def _update(
    first: Numbers,
    parents: Numbers,
    regrets: Floats,
    summed_plans: Floats,
    policy: Floats,
    plan: Floats,
    gradient: Floats,
    positive: float,
    negative: float,
    average: float,
) -> None:
    """One player's update, in place. `gradient` becomes each move's counterfactual value."""
    for state in range(len(parents) - 1, -1, -1):
        sequences, value = span(first, state), 0.0
        for sequence in sequences:
            value += policy[sequence] * gradient[sequence]
        gradient[np.uint64(parents[state])] += value
        for sequence in sequences:
            regret = regrets[sequence] + gradient[sequence] - value
            regrets[sequence] = regret * (positive if regret > 0 else negative)
            summed_plans[sequence] += average * plan[sequence]
    _match(first, parents, regrets, policy, plan)
