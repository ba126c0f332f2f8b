"""The exact audit of an extensive game: what the best possible opponent gets from a policy."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from math import isnan, nan

import numpy as np

from smallwits.core.agent import Agent
from smallwits.core.game import SEATS, Game
from smallwits.core.metrics import Metrics
from smallwits.evaluation.extensive.answers import Answers
from smallwits.evaluation.extensive.exploits import Exploits, exploits
from smallwits.outside.adapt import guarded_unless_built_in
from smallwits.runtime.parallel import in_parallel
from smallwits.solvers.extensive.graph import Floats
from smallwits.solvers.extensive.solution import Response, Solution, solution_of

VARIES = (
    "Its answers vary: it draws random numbers, or goes by something other than its observation."
    " For exact figures, have it return each move's probability instead of drawing a move."
)
FORFEITS = "It has faults, so it has no policy to judge."


@dataclass(frozen=True)
class SeatAudit:
    sign: int
    value: float
    """What equilibrium play can expect in this seat."""
    worst: float = nan
    """What the agent can expect against a best response."""
    regret: float = nan
    exploitability: float = nan
    """Its chance of losing to the opponent who is best at that. NaN in a game with pay-offs."""
    response: Response | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class ExtensiveAudit:
    game: Game = field(repr=False)
    solution: Solution = field(repr=False)
    seats: dict[str, SeatAudit]
    policy: Floats | None = field(repr=False)
    """None if the agent varies."""
    doubt: str | None = None
    """If there are no figures, the reason, in words for the user."""

    @property
    def positions(self) -> int:
        """The game's information states."""
        return len(self.solution.graph.examples)

    @property
    def game_value(self) -> float:
        return self.seats["X"].value

    @property
    def is_exact(self) -> bool:
        return self.doubt is None

    @property
    def varies(self) -> bool:
        return self.policy is None

    @property
    def nash_conv(self) -> float:
        """It needs no equilibrium, so it has no error even where the game's value has."""
        return self.solution.rounded(-sum(seat.worst for seat in self.seats.values()))

    @property
    def optimal(self) -> bool:
        return self.nash_conv == 0

    @property
    def verdict(self) -> str:
        return "optimal" if self.optimal else "exploitable" if self.is_exact else "no verdict"

    @cached_property
    def exploits(self) -> dict[str, Exploits]:
        """How it is exploited, for each seat in which it is."""
        return {
            name: exploits(self.game, self.solution, seat.sign, seat.response)
            for name, seat in self.seats.items()
            if seat.response and seat.regret
        }

    def __str__(self) -> str:
        figure = f"NashConv {self.nash_conv:.4g}" if self.is_exact else "No exact figure"
        return f"{figure} in {self.positions:,} information states; {self.verdict}"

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
    solution = solution_of(agent.game)
    answers = Answers(guarded_unless_built_in(agent), solution.graph)
    result = _judged(agent.game, solution, answers)
    if result.optimal:
        answers.confirm()
    return _judged(agent.game, solution, answers) if answers.varies else result


def _judged(game: Game, solution: Solution, answers: Answers) -> ExtensiveAudit:
    graph, policy = solution.graph, None if answers.varies else answers.policy
    value = solution.equilibrium.value
    if policy is None or not np.bincount(graph.owners, policy).all():
        seats = {name: SeatAudit(s, s * value) for name, s in SEATS.items()}
        return ExtensiveAudit(game, solution, seats, policy, VARIES if policy is None else FORFEITS)
    judged = in_parallel(partial(_seat, solution, policy, value), [*SEATS.values()])
    return ExtensiveAudit(game, solution, dict(zip(SEATS, judged, strict=True)), policy)


def _seat(solution: Solution, policy: Floats, game_value: float, sign: int) -> SeatAudit:
    graph, response = solution.graph, solution.against(policy, sign)
    value, losing = sign * game_value + 0.0, nan
    if not graph.traits.payoffs:
        losing = (1 - response.result) / 2
        if not graph.outcomes[np.diff(graph.edges.first) == 0].all():  # A game can be drawn.
            only_losses = np.where(sign * graph.outcomes < 0, graph.outcomes, 0)
            losing = 0.0 - solution.against(policy, sign, only_losses).result
    regret = solution.rounded(value - response.result)
    return SeatAudit(sign, value, response.result, regret, losing, response)
