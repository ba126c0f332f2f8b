"""Best responses and an equilibrium, for a game that has a `GameGraph`.

If nothing is hidden they come from value iteration over the states. That would let a player see
hidden cards, so any other game uses the sequence form.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import torch

from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, Game, State, class_name, title
from smallwits.solvers import limits
from smallwits.solvers.cache_keys import shared_instance
from smallwits.solvers.extensive import sweeps
from smallwits.solvers.extensive.cfr import RegretMinimizer
from smallwits.solvers.extensive.graph import Floats, GameGraph
from smallwits.solvers.extensive.large import large_form_of
from smallwits.solvers.extensive.linear_program import equilibrium_plans
from smallwits.solvers.extensive.sequence_form import (
    ForgetfulError,
    MatrixForm,
    SequenceForm,
    best_response,
)
from smallwits.solvers.extensive.walk import STATES_AT_ONCE, graph_if_any
from smallwits.solvers.limits import NoTableError

ROUNDING = 1e-11
"""A NashConv below this share of a typical pay-off is taken to be 0."""
SOLVING_WORK = 2e9
"""CFR's budget for an equilibrium: iterations times the size of one. It is some seconds' worth."""
FEWEST_ITERATIONS = 200
LARGEST_PROGRAM = 60_000
"""With more slots than this, the linear program would take over some seconds, so CFR is used."""


class Response(NamedTuple):
    result: float
    """What the agent can expect against the opponent who is best at beating it."""
    profile: Floats
    """A policy for both seats: the agent's in its own, and that opponent's in the other."""


class Equilibrium(NamedTuple):
    policy: Floats
    values: Floats
    """[nodes]: X's expected result."""
    nash_conv: float
    """That of `policy`. The error in `value` is at most this."""

    @property
    def value(self) -> float:
        return float(self.values[0])


class Solution(ABC):
    def __init__(self, graph: GameGraph) -> None:
        self.graph = graph

    @abstractmethod
    def against(self, policy: Floats, sign: int, outcomes: Floats | None = None) -> Response:
        """The best response to `policy` in the seat `sign`. `outcomes` may replace the game's."""

    @cached_property
    @abstractmethod
    def equilibrium(self) -> Equilibrium: ...

    def nash_conv(self, policy: Floats) -> float:
        return self.rounded(-sum(self.against(policy, sign).result for sign in SEATS.values()))

    def rounded(self, gap: float) -> float:
        return rounded(gap, self.graph.unit)

    def values(
        self,
        policy: Floats,
        choosing: Collection[int] = (),
        everywhere: bool = False,
        outcomes: Floats | None = None,
    ) -> Floats:
        """[nodes]: X's expected result, by default only where play can lead.

        The seats in `choosing` ignore the policy, and make their best moves.
        """
        graph, edges = self.graph, self.graph.edges
        weights = sweeps.edge_weights(edges, policy)
        choosers = edges.players * np.isin(edges.players, [*choosing])
        needed = (
            np.ones(len(choosers), bool)
            if everywhere
            else sweeps.reachable(edges, weights, choosers)
        )
        outcomes = graph.outcomes if outcomes is None else outcomes
        found = sweeps.values(
            edges, graph.components, outcomes, weights, choosers, needed, graph.unit
        )
        if np.isnan(found[0]):
            raise NoTableError(
                "the game has a cycle that play leaves too rarely for its values to settle;"
                " end it by a rule, or make that chance larger than about 1 in 1,000"
            )
        return found


class ValueIteration(Solution):
    def against(self, policy: Floats, sign: int, outcomes: Floats | None = None) -> Response:
        values = self.values(policy, [-sign], outcomes=outcomes)
        profile = np.where(self.graph.slot_players == sign, policy, self._greedy(values))
        return Response(sign * float(values[0]), profile)

    @cached_property
    def equilibrium(self) -> Equilibrium:
        values = self.values(np.zeros(self.graph.slots[-1]), SEATS.values(), everywhere=True)
        return Equilibrium(self._greedy(values), values, 0.0)

    def _greedy(self, values: Floats) -> Floats:
        graph = self.graph
        after = graph.slot_players * values[graph.edges.children[graph.slot_edges]]
        is_best = after == np.maximum.reduceat(after, graph.slots[:-1])[graph.owners]
        return graph.normalized(is_best.astype(float))


class InSequenceForm(Solution):
    def __init__(self, graph: GameGraph, histories: int) -> None:
        super().__init__(graph)
        self.histories, self.form = histories, MatrixForm.of(graph, graph.outcomes, histories)

    def against(self, policy: Floats, sign: int, outcomes: Floats | None = None) -> Response:
        form = (
            self.form if outcomes is None else MatrixForm.of(self.graph, outcomes, self.histories)
        )
        own = form.of_seat(sign, policy)
        gain, response = best_response(form, -sign, own)
        return Response(-gain, form.joined({sign: own, -sign: response}))

    @cached_property
    def equilibrium(self) -> Equilibrium:
        form, slots = self.form, self.graph.slots[-1]
        if not (slots <= LARGEST_PROGRAM and (plans := equilibrium_plans(form, self.graph.unit))):
            cfr, size = RegretMinimizer(form, "discounted"), form.payoffs[1].nnz + 4 * slots
            cfr.iterate(max(FEWEST_ITERATIONS, int(SOLVING_WORK / size)))
            plans = {sign: own.summed_plans for sign, own in cfr.seats.items()}
        policy = self.graph.normalized(form.joined(plans).clip(0))
        return Equilibrium(policy, self.values(policy, everywhere=True), self.nash_conv(policy))


def rounded(gap: float, unit: float) -> float:
    return 0.0 if gap <= ROUNDING * unit else gap


def solution_of(game: Game) -> Solution:
    """Raises NoTableError, with the reason, if the game has no exact methods."""
    return solution_once(shared_instance(game))


@lru_cache(maxsize=4)
def solution_once(game: Game) -> Solution:
    """It is cached until `forget_if_changed` clears it."""
    graph = _graph_that_ends(game)
    if game.uncached_rules is game:  # A plain game's traits and cells come from the graph itself.
        _check_as_declared(game, graph)
    return _in_sequence_form(game, graph) if graph.traits.hidden else ValueIteration(graph)


def sequence_form_of(game: Game) -> SequenceForm:
    if form := large_form_of(game):
        return form
    solution = solution_of(game)
    if not isinstance(solution, InSequenceForm):
        solution = _in_sequence_form(game, solution.graph)
    return solution.form


def _graph_that_ends(game: Game) -> GameGraph:
    if (graph := graph_if_any(game)) is None:
        raise _too_large(game)
    if graph.traits.cycles and not (ends := sweeps.must_end(graph.edges, graph.components)).all():
        state = tuple(graph.states(np.flatnonzero(~ends)[-1:])[0].tolist())
        fix = "end it by a rule, such as a limit on the moves"
        if not graph.edges.players[~ends][-1]:
            fix = f"if it is over there, `player` must not give 0; otherwise {fix}"
        raise NoTableError(
            f"{title(game)} can go on for ever, as from the state {state}, so it has no exact"
            f" figures; {fix}"
        )
    return graph


def _check_as_declared(game: Game, graph: GameGraph) -> None:
    """Matches and learners trust the game's word. If it is wrong, an audit would not be of them."""
    name = class_name(game)
    if beyond := graph.traits._replace(payoffs=False).beyond(game.traits):
        raise UserError(f"{name} has {beyond}; say so in its `traits`")
    if graph.stake > game.stake * (1 + 1e-6):
        raise UserError(f"{name} has a pay-off of {graph.stake:g}; give that as its `stake`")
    nodes = np.flatnonzero(graph.information_of >= 0) if graph.traits.hidden else np.arange(0)
    for start in range(0, len(nodes), STATES_AT_ONCE):
        state = graph.states(nodes[start : start + STATES_AT_ONCE])
        if not torch.equal(game.cells(state), game.cells(graph.masked(state))):
            raise UserError(
                f"{name}.cells shows a network what `observe` hides; make them from the observation"
            )


def _in_sequence_form(game: Game, graph: GameGraph) -> InSequenceForm:
    if graph.traits.cycles:
        if not graph.traits.hidden:
            raise _needs_no_cfr(game)
        raise NoTableError(
            f"{title(game)} has hidden information and a state that can repeat, so its games have"
            " no greatest length, and no exact figures; end it by a rule, such as a limit on rounds"
        )
    histories = sweeps.longest_and_histories(graph.edges, graph.components)[1]
    if histories > limits.MAX_HISTORIES:
        raise _too_large(game) if graph.traits.hidden else _needs_no_cfr(game)
    try:
        return InSequenceForm(graph, int(histories))
    except ForgetfulError as error:
        if not graph.traits.hidden:
            raise _needs_no_cfr(game) from None
        raise forgetful(game, graph.states(np.array(error.args))) from None


def forgetful(game: Game, state: State) -> NoTableError:
    return NoTableError(
        f"{class_name(game)}.observe forgets: a player can come to see"
        f" {game.render_line(state)} after different observations or moves of their"
        " own; it must hold all that they have seen and done, in order"
    )


def _too_large(game: Game) -> NoTableError:
    return limits.GameTooLargeError(
        f"{title(game)} is too large for exact figures (the limit is {limits.MAX_HISTORIES:,}"
        " states, or histories if something is hidden); choose a smaller game, or learn from"
        " sampled games, as learner=ppo does"
    )


def _needs_no_cfr(game: Game) -> NoTableError:
    return NoTableError(
        f"{title(game)} hides nothing, and its positions do not recall the moves, as CFR needs;"
        " agent=perfect solves it directly, or choose learner=td"
    )
