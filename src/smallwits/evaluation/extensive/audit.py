"""The exact audit of an extensive game: what the best possible opponent gets from a policy."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import isclose, isnan, nan
from typing import Any

import numpy as np

from smallwits.core.agent import Agent
from smallwits.core.game import SEATS, Game
from smallwits.core.metrics import Metrics
from smallwits.core.registry import spec_of
from smallwits.evaluation.extensive.answers import Answers
from smallwits.evaluation.extensive.exploits import Exploits, exploits
from smallwits.evaluation.extensive.graph_answers import GraphAnswers
from smallwits.evaluation.extensive.large_answers import LargeAnswers
from smallwits.outside.adapt import guarded_unless_built_in
from smallwits.outside.agent import OutsideAgent
from smallwits.runtime.parallel import in_parallel
from smallwits.solvers.extensive.graph import Floats
from smallwits.solvers.extensive.large import LargeForm, large_form_of
from smallwits.solvers.extensive.sequence_form import best_response
from smallwits.solvers.extensive.solution import Response, Solution, rounded, solution_of

VARIES = (
    "Its answers vary: it draws random numbers, or goes by something other than its observation."
    " For exact figures, make it a function that gives each move's probability and draws none."
)
FORFEITS = "It has faults, so it has no policy to judge."


@dataclass(frozen=True)
class SeatAudit:
    sign: int
    value: float = nan
    """What equilibrium play can expect in this seat, if the game has been solved."""
    worst: float = nan
    """What the agent can expect against a best response."""
    regret: float = nan
    exploitability: float = nan
    """Its chance of losing to the opponent who is best at that. NaN in a game with pay-offs."""
    response: Response | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class ExtensiveAudit:
    game: Game = field(repr=False)
    positions: int
    """The game's information states."""
    seats: dict[str, SeatAudit]
    varies: bool
    doubt: str | None
    """If there are no figures, the reason, in words for the user."""
    solution: Solution | None = field(default=None, repr=False)
    """None in a game with a `LargeForm`, which is audited without being solved."""
    policy: Floats | None = field(default=None, repr=False)
    """The agent's answers in the solution's graph, unless it varies."""

    @property
    def game_value(self) -> float:
        return self.seats["X"].value

    @property
    def is_exact(self) -> bool:
        return self.doubt is None

    @property
    def nash_conv(self) -> float:
        """It needs no equilibrium, so it has no error even where the game's value has."""
        gap = -sum(seat.worst for seat in self.seats.values())
        return self.solution.rounded(gap) if self.solution else rounded(gap, unit=1)

    @property
    def optimal(self) -> bool:
        return self.nash_conv == 0

    @property
    def verdict(self) -> str:
        return "optimal" if self.optimal else "exploitable" if self.is_exact else "no verdict"

    @property
    def caveat(self) -> str:
        return spec_of(self.game).caveat

    @property
    def value_bounds(self) -> tuple[float, ...]:
        """The least and the most that the game can be worth to X, going by this agent alone."""
        return tuple(seat.sign * seat.worst for seat in self.seats.values())

    @cached_property
    def exploits(self) -> dict[str, Exploits]:
        """How it is exploited, for each seat in which it is."""
        return {
            name: exploits(self.game, self.solution, seat.sign, seat.response)
            for name, seat in self.seats.items()
            if self.solution and seat.response and seat.regret
        }

    def __str__(self) -> str:
        figure = f"NashConv {self.nash_conv:.4g}" if self.is_exact else "No exact figure"
        line = f"{figure} in {self.positions:,} information states; {self.verdict}"
        return f"{line}\n{self.caveat}".rstrip()

    __repr__ = __str__

    def metrics(self) -> Metrics:
        metrics = {
            "audit/positions": self.positions,
            "audit/game_value": self.game_value,
            "audit/optimal": int(self.optimal),
            "audit/nash_conv": self.nash_conv,
        }
        for name, seat in self.seats.items():
            metrics[f"audit/regret_{name.lower()}"] = seat.regret
            metrics[f"audit/exploitability_{name.lower()}"] = seat.exploitability
        known = {tag: value for tag, value in metrics.items() if not isnan(value)}
        return known | ({"audit/varies": 1} if self.varies else {})


def audit(agent: Agent) -> ExtensiveAudit:
    game, agent = agent.game, guarded_unless_built_in(agent)
    if form := large_form_of(game):
        return _judged(LargeAnswers(agent, form), partial(_large_seat, form), form.size)
    solution = solution_of(game)
    answers, size = GraphAnswers(agent, solution.graph), len(solution.graph.examples)
    result = _judged(answers, partial(_seat, solution), size, solution.equilibrium.value)
    return replace(result, solution=solution, policy=None if answers.varies else answers.policy)


def _judged(
    answers: Answers[Any], judge: Callable[[Any, int], SeatAudit], size: int, value: float = nan
) -> ExtensiveAudit:
    game = answers.agent.game
    if not (answers.varies or answers.forfeits):
        seats = in_parallel(partial(judge, answers.policy), [*SEATS.values()])
        result = ExtensiveAudit(game, size, dict(zip(SEATS, seats, strict=True)), False, None)
        if result.optimal and isinstance(answers.agent, OutsideAgent):
            # In a seat where it already loses all, no other play could be worse.
            answers.confirm(
                [it.sign for it in result.seats.values() if not isclose(it.worst, -game.stake)]
            )
        if not answers.varies:
            return result
    unjudged = {name: SeatAudit(sign, sign * value) for name, sign in SEATS.items()}
    doubt = VARIES if answers.varies else FORFEITS
    return ExtensiveAudit(game, size, unjudged, answers.varies, doubt)


def _large_seat(form: LargeForm, policies: dict[int, Floats], sign: int) -> SeatAudit:
    worst, wins = 0.0 - best_response(form, -sign, policies[sign])[0], form.only_wins
    losing = min(1.0, best_response(wins, -sign, policies[sign])[0]) if wins else nan
    return SeatAudit(sign, worst=worst, exploitability=losing)


def _seat(solution: Solution, policy: Floats, sign: int) -> SeatAudit:
    graph, response = solution.graph, solution.against(policy, sign)
    value, losing = sign * solution.equilibrium.value + 0.0, nan
    if not graph.traits.payoffs:
        losing = (1 - response.result) / 2
        if not graph.outcomes[np.diff(graph.edges.first) == 0].all():  # A game can be drawn.
            only_losses = np.where(sign * graph.outcomes < 0, graph.outcomes, 0)
            losing = 0.0 - solution.against(policy, sign, only_losses).result
    regret = solution.rounded(value - response.result)
    return SeatAudit(sign, value, response.result, regret, losing, response)
