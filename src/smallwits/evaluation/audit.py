"""The exact audit: an agent is asked about every position, and every line of play is counted."""

from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.agent import Agent, normalize
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State
from smallwits.core.metrics import Metrics
from smallwits.solvers.graph import GameTooLargeError, StateGraph, state_graph
from smallwits.solvers.induction import solve


class Probabilities(NamedTuple):
    win: float
    draw: float
    loss: float


@dataclass(frozen=True)
class SeatAudit:
    losing_lines: int
    """Move sequences by which some opponent beats the agent's best moves."""
    shortest_loss: tuple[int, ...] | None
    """The moves of the shortest of them."""
    versus_random: Probabilities
    exploitability: float
    """The probability that the policy loses to the opponent who is best at beating it."""


@dataclass(frozen=True, eq=False)
class Audit:
    """Where several moves tie for the agent's best, the worst of them counts."""

    positions: int
    mistaken: State = field(repr=False)
    """The unfinished positions where its best move lowers the win/draw/loss value."""
    missed_wins: int
    """Positions with a win on the spot that it does not take."""
    seats: dict[str, SeatAudit]

    @property
    def mistakes(self) -> int:
        return len(self.mistaken)

    @property
    def unbeatable(self) -> bool:
        return not any(seat.losing_lines for seat in self.seats.values())

    def __str__(self) -> str:
        verdict = "unbeatable" if self.unbeatable else "beatable"
        return f"{self.mistakes:,} mistakes in {self.positions:,} positions; {verdict}"

    def metrics(self) -> Metrics:
        metrics: Metrics = {"audit/mistakes": self.mistakes, "audit/missed_wins": self.missed_wins}
        for name, seat in self.seats.items():
            metrics[f"audit/losing_lines_{name.lower()}"] = seat.losing_lines
            metrics[f"audit/exploitability_{name.lower()}"] = seat.exploitability
            for result, probability in seat.versus_random._asdict().items():
                metrics[f"versus_random/{result}_{name.lower()}"] = probability
        return metrics


def audit(agent: Agent) -> Audit:
    if not isinstance(agent, Agent):
        raise UserError(f"a {type(agent).__name__} cannot be audited; give a board game's agent")
    if agent.game.large:
        raise GameTooLargeError(
            f"{type(agent.game).__name__} has too many positions to audit whole;"
            " the evaluate command measures it on solved positions"
        )
    graph = state_graph(agent.game)
    solution = solve(graph)
    policy = _policy_table(agent, graph)
    best = torch.zeros_like(graph.legal)
    best[~graph.is_finished] = agent.best_moves(graph.states[~graph.is_finished])
    can_win = solution.wins_at_once.any(1)
    return Audit(
        positions=int((~graph.is_finished).sum()),
        mistaken=graph.states[(best & ~solution.optimal).any(1)],
        missed_wins=int((can_win & (best & ~solution.wins_at_once).any(1)).sum()),
        seats={name: _audit_seat(graph, policy, best, sign) for name, sign in SEATS.items()},
    )


def _policy_table(agent: Agent, graph: StateGraph) -> Tensor:
    policy = torch.zeros(graph.legal.shape, dtype=torch.float64)
    policy[~graph.is_finished] = agent.policy(graph.states[~graph.is_finished]).detach().double()
    legal_mass = policy.clamp(min=0).where(graph.legal, 0).sum(1)
    if policy[~graph.legal].any() or not ((legal_mass - 1).abs() < 1e-3)[~graph.is_finished].all():
        raise UserError(f"{type(agent).__name__}.policy must be a distribution over legal moves")
    return policy / legal_mass.where(~graph.is_finished, 1)[:, None]


def _audit_seat(graph: StateGraph, policy: Tensor, best: Tensor, sign: int) -> SeatAudit:
    own_turn = graph.players == sign
    result = (sign * graph.outcomes).where(graph.is_finished, torch.nan)
    lost = (result == -1).double()
    possible = best.where(own_turn[:, None], graph.legal)
    with_random = policy.where(own_turn[:, None], normalize(graph.legal.double()))

    def summed(at_end: Tensor, weights: Tensor) -> float:
        return float(graph.back_up(at_end, lambda at, after: (weights[at] * after).sum(1))[0])

    def exploited(at: Tensor, after: Tensor) -> Tensor:
        return torch.where(own_turn[at], (policy[at] * after).sum(1), after.amax(1))

    lines = round(summed(lost, possible))
    return SeatAudit(
        losing_lines=lines,
        shortest_loss=_shortest_line(graph, possible, result == -1) if lines else None,
        versus_random=Probabilities(
            *(summed((result == r).double(), with_random) for r in (1, 0, -1))
        ),
        exploitability=float(graph.back_up(lost, exploited)[0]),
    )


def _shortest_line(graph: StateGraph, possible: Tensor, goal: Tensor) -> tuple[int, ...]:
    def if_possible(at: Tensor | int, distances: Tensor) -> Tensor:
        return distances.where(possible[at], torch.inf)

    distance = graph.back_up(
        torch.where(goal, 0.0, torch.inf), lambda at, after: 1 + if_possible(at, after).amin(1)
    )
    node, moves = 0, []
    while not goal[node]:
        moves.append(int(if_possible(node, distance[graph.children[node]]).argmin()))
        node = int(graph.children[node, moves[-1]])
    return tuple(moves)
