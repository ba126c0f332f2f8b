"""The exact audit: an agent is asked about every position, and every line of play is counted."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.core.agent import Agent, lowest
from smallwits.core.errors import UserError
from smallwits.core.game import SEATS, State
from smallwits.core.metrics import Metrics
from smallwits.core.solver import WIN
from smallwits.solvers import best_response
from smallwits.solvers.best_response import BestResponse, Chunk, MoveSets
from smallwits.solvers.game_tree import Line, shortest_line
from smallwits.solvers.induction import Table
from smallwits.solvers.tables import table_of

EXACT_FLOATS = 2**53
LARGEST_METRIC = 10**38
"""TensorBoard keeps 32-bit floats."""


class Probabilities(NamedTuple):
    win: float
    draw: float
    loss: float


class Shortfall(NamedTuple):
    """A game in which the agent's best moves get less than its seat's value."""

    line: Line
    needs_a_tie: bool
    """Whether it must pick another than the lowest of its best moves, as it does not in play."""


@dataclass(frozen=True)
class SeatAudit:
    sign: int
    value: int
    """What perfect play gets in this seat: +1, 0 or -1."""
    worst: int
    """The least that its best moves get."""
    losing_lines: int
    """Move sequences by which some opponent beats the agent's best moves."""
    versus_random: Probabilities
    exploitability: float
    """The probability that the policy loses to the opponent who is best at beating it."""
    regret: float
    """The seat's value, less the policy's expected result against a best response."""
    best: MoveSets = field(repr=False, compare=False)

    @property
    def optimal(self) -> bool:
        return self.worst == self.value

    @cached_property
    def shortest_loss(self) -> Line | None:
        """The shortest of the losing lines."""
        game = self.best.levels.game
        return shortest_line(game, self.sign, 0, self.best.at) if self.losing_lines else None

    @cached_property
    def shortfall(self) -> Shortfall | None:
        """The shortest that a person can play, if there is one."""
        if self.optimal:
            return None
        task = self.best.levels.game, self.sign, self.value
        if line := shortest_line(*task, lambda state: lowest(self.best.at(state))):
            return Shortfall(line, needs_a_tie=False)
        return Shortfall(shortest_line(*task, self.best.at) or (), needs_a_tie=True)


@dataclass(frozen=True, eq=False)
class Audit:
    """Where several moves tie for the agent's best, the worst of them counts."""

    positions: int
    game_value: int
    """For X."""
    mistakes: int
    """Unfinished positions where its best move lowers the win/draw/loss value."""
    missed_wins: int
    """Positions with a win on the spot that it does not take."""
    seats: dict[str, SeatAudit]
    acts_at_random: bool
    table: Table = field(repr=False)

    @property
    def unbeatable(self) -> bool:
        return not any(seat.losing_lines for seat in self.seats.values())

    @property
    def optimal(self) -> bool:
        return all(seat.optimal for seat in self.seats.values())

    @property
    def nash_conv(self) -> float:
        return sum(seat.regret for seat in self.seats.values())

    @cached_property
    def mistaken(self) -> State:
        """Those positions, the earliest first. They are found again, as there can be millions."""
        found = []
        for chunk in best_response.chunks(self.table, "Listing the mistakes"):
            rows = _distinct(chunk)
            best = self.seats["X"].best[chunk.start + rows.numpy()]
            found.append(chunk.states[rows[_errors(chunk.scores[rows], best)[0]]])
        return torch.cat(found[::-1])

    def __str__(self) -> str:
        if self.game_value:
            verdict = "optimal" if self.optimal else "not optimal"
        else:
            verdict = "unbeatable" if self.unbeatable else "beatable"
        return f"{self.mistakes:,} mistakes in {self.positions:,} positions; {verdict}"

    def metrics(self) -> Metrics:
        names = "positions", "game_value", "mistakes", "missed_wins", "nash_conv"
        metrics: Metrics = {f"audit/{name}": getattr(self, name) for name in names}
        metrics["audit/optimal"] = int(self.optimal)
        for name, seat in self.seats.items():
            metrics[f"audit/losing_lines_{name.lower()}"] = min(seat.losing_lines, LARGEST_METRIC)
            metrics[f"audit/exploitability_{name.lower()}"] = seat.exploitability
            metrics[f"audit/regret_{name.lower()}"] = seat.regret
            for result, probability in seat.versus_random._asdict().items():
                metrics[f"versus_random/{result}_{name.lower()}"] = probability
        return metrics


def audit(agent: Agent) -> Audit:
    if not isinstance(agent, Agent):
        raise UserError(f"a {type(agent).__name__} cannot be audited; give a board game's agent")
    table = table_of(agent.game)
    response, best_moves = BestResponse(table.levels), MoveSets(table.levels)
    mistakes, missed_wins, at_random = 0, 0, False
    for chunk in best_response.chunks(table, "Auditing"):
        rows = _distinct(chunk)
        scores = chunk.scores.index_select(0, rows)
        policy, best = ask(agent, chunk.states.index_select(0, rows), scores > -torch.inf)
        at_random = at_random or agent.acts_at_random(policy, best)
        mistaken, missed = _errors(scores, best)
        mistakes, missed_wins = mistakes + int(mistaken.sum()), missed_wins + int(missed.sum())
        if len(rows) < len(chunk.states):
            answer_of = torch.searchsorted(rows, chunk.original)
            policy, best = policy.index_select(0, answer_of), best.index_select(0, answer_of)
        response.back_up(chunk, policy, best)
        best_moves.store(chunk, best)

    seats = {}
    for seat, (name, sign) in enumerate(SEATS.items()):
        *chances, lines, exploited, expected = response.figures[0, seat].tolist()
        if lines >= EXACT_FLOATS:
            lines = best_response.count_losing_lines(table, best_moves, sign)
        seats[name] = SeatAudit(
            sign=sign,
            value=sign * table.game_value,
            worst=int(response.worst[0, seat]),
            losing_lines=int(lines),
            versus_random=Probabilities(*chances),
            exploitability=exploited,
            regret=max(0.0, sign * table.game_value - expected),
            best=best_moves,
        )
    return Audit(table.positions, table.game_value, mistakes, missed_wins, seats, at_random, table)


def ask(agent: Agent, state: State, legal: Tensor) -> tuple[Tensor, Tensor]:
    """Its policy and its best moves, once they are seen to be legal."""
    name, (policy, best) = type(agent).__name__, agent.answer(state)
    policy, best = policy.cpu().double().contiguous(), best.cpu().bool().contiguous()
    if not _is_distribution(policy, legal):
        raise UserError(f"{name}.policy must be a distribution over legal moves")
    if best.shape != legal.shape or (best & ~legal).any() or not best.any(1).all():
        raise UserError(f"{name}.best_moves must be True for one or more moves, all of them legal")
    return policy, best


def _is_distribution(policy: Tensor, legal: Tensor) -> bool:
    sums_to_one = ((policy.sum(1) - 1).abs() < 1e-3).all()
    return bool(sums_to_one and policy.min() >= 0 and not (policy * ~legal).any())


def _distinct(chunk: Chunk) -> Tensor:
    return (chunk.original == torch.arange(len(chunk.original))).nonzero()[:, 0]


def _errors(scores: Tensor, best: Tensor) -> tuple[Tensor, Tensor]:
    """[positions] twice: whether a best move is a mistake, and whether it misses a win at once."""
    offered, taken = scores.amax(1), scores.where(best, torch.inf).amin(1)
    return taken.sign() < offered.sign(), (offered == WIN - 1) & (taken < offered)
