"""Counterfactual regret minimization, with the two players updated in turn.

`cfr` is Zinkevich et al. (2007), `plus` is Tammelin (2014), and `discounted` is Brown and Sandholm
(2019), with their exponents 1.5, 0 and 2.
"""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallwits.runtime.jit import jit
from smallwits.solvers.extensive.graph import Floats
from smallwits.solvers.extensive.sequence_form import SequenceForm, Treeplex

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
    """One player's arrays, by sequence. Flat loops over them are twice as fast as nested ones."""

    states: NDArray[np.uint32]
    """The information state that each sequence's last move is made in."""
    parents: NDArray[np.uint32]
    uniform: Floats
    regrets: Floats
    summed_plans: Floats
    policy: Floats
    plan: Floats

    @classmethod
    def blank(cls, treeplex: Treeplex) -> "Learned":
        # The empty sequence gets an information state to itself, so that it needs no special case.
        counts = np.diff(treeplex.first, prepend=0)
        states = np.arange(len(counts), dtype=np.uint32).repeat(counts)
        parents = np.append(0, treeplex.parents).astype(np.uint32)[states]
        return cls(states, parents, 1 / counts[states], *np.zeros((4, len(states))))


class RegretMinimizer:
    """Its state is `iterations`, and each seat's regrets and summed plans."""

    def __init__(self, form: SequenceForm, variant: Variant) -> None:
        self.form, self.variant, self.iterations = form, variant, 0
        self.seats = {sign: Learned.blank(treeplex) for sign, treeplex in form.treeplexes.items()}

    def iterate(self, count: int) -> None:
        for own in self.seats.values():
            _match(own, own.regrets, own.policy, own.plan)  # The regrets may have been loaded.
        for _ in range(count):
            self.iterations += 1
            weights = Weights.of(self.variant, self.iterations)
            for sign, own in self.seats.items():
                _update(own, self.form.gradient(sign, self.seats[-sign].plan), *weights)

    def average(self, sign: int) -> Floats:
        """[sequences]: the probability of each one's last move in the policy that converges."""
        own = self.seats[sign]
        policy, plan = np.empty((2, len(own.plan)))
        _match(own, own.summed_plans, policy, plan)
        return policy


@jit(nogil=True, error_model="numpy")
def _match(own: Learned, weights: Floats, policy: Floats, plan: Floats) -> None:
    """Regret matching: probabilities in proportion to the positive weights, or else uniform."""
    states, parents, uniform = own.states, own.parents, own.uniform
    totals = np.zeros(states[-1] + 1)
    for sequence in range(len(states)):
        totals[states[sequence]] += max(weights[sequence], 0)
    policy[0] = plan[0] = 1
    for sequence in range(1, len(states)):
        total = totals[states[sequence]]
        policy[sequence] = max(weights[sequence], 0) / total if total else uniform[sequence]
        plan[sequence] = plan[parents[sequence]] * policy[sequence]


@jit(nogil=True)
def _update(
    own: Learned, gradient: Floats, positive: float, negative: float, average: float
) -> None:
    """One player's update, in place. `gradient` becomes each move's counterfactual value."""
    states, parents, _, regrets, summed_plans, policy, plan = own
    values = np.zeros(states[-1] + 1)
    for sequence in range(len(states) - 1, 0, -1):
        share = policy[sequence] * gradient[sequence]
        values[states[sequence]] += share
        gradient[parents[sequence]] += share
    for sequence in range(1, len(states)):
        regret = regrets[sequence] + gradient[sequence] - values[states[sequence]]
        regrets[sequence] = regret * (positive if regret > 0 else negative)
        summed_plans[sequence] += average * plan[sequence]
    _match(own, regrets, policy, plan)
