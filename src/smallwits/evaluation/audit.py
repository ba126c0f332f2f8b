"""The exact audit: an agent is asked about every position, and every line of play is counted."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from smallwits.agents.answers import Answers
from smallwits.core.agent import Agent, ask, lowest, normalize
from smallwits.core.game import SEATS, State
from smallwits.core.metrics import Metrics
from smallwits.core.solver import WIN
from smallwits.evaluation.boards import PlayedGame
from smallwits.evaluation.own_play import own_play
from smallwits.solvers import best_response
from smallwits.solvers.best_response import BestResponse, Chunk, MoveSets
from smallwits.solvers.game_tree import Line, shortest_line
from smallwits.solvers.induction import Table
from smallwits.solvers.tables import table_of
from smallwits.waiting import PATIENCE

EXACT_FLOATS, ROUNDING = 2**53, 1e-9
LARGEST_METRIC = 10**38
"""TensorBoard keeps 32-bit floats."""


class Probabilities(NamedTuple):
    win: float
    draw: float
    loss: float


class Shortfall(NamedTuple):
    """A game in which the agent's best moves get less than its seat's value."""

    sign: int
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
            return Shortfall(self.sign, line, needs_a_tie=False)
        return Shortfall(self.sign, shortest_line(*task, self.best.at) or (), needs_a_tie=True)


@dataclass(frozen=True, eq=False)
class Audit:
    """Where several moves tie for the agent's best, the worst of them counts."""

    positions: int
    asked: int
    """Of those: all, or the ones that its own play reaches. Mistakes are counted in these."""
    game_value: int
    """For X."""
    mistakes: int
    """Unfinished positions where its best move lowers the win/draw/loss value."""
    missed_wins: int
    """Positions with a win on the spot that it does not take."""
    seats: dict[str, SeatAudit]
    acts_at_random: bool
    varies: bool
    """Whether it answered a position in two ways. The figures are those of its first answers."""
    table: Table = field(repr=False)

    @property
    def whole(self) -> bool:
        return self.asked == self.positions

    @property
    def unbeatable(self) -> bool:
        return not any(seat.losing_lines for seat in self.seats.values())

    @property
    def optimal(self) -> bool:
        return all(seat.optimal for seat in self.seats.values())

    @property
    def nash_conv(self) -> float:
        return sum(seat.regret for seat in self.seats.values())

    @property
    def shortfall(self) -> Shortfall | None:
        """The shortest in either seat that a person can play, if there is one."""
        found = (seat.shortfall for seat in self.seats.values() if seat.shortfall)
        return min(found, key=lambda it: (it.needs_a_tie, len(it.line)), default=None)

    @property
    def losing_game(self) -> PlayedGame | None:
        short = self.shortfall
        return PlayedGame(self.table.levels.game, short.line, short.sign) if short else None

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
        where = "" if self.whole else " that its own play reaches"
        caveat = ", by one draw of its answers, which vary" if self.varies else ""
        if self.optimal and self.acts_at_random and self.nash_conv > ROUNDING:
            caveat += f", but it does not always play its best move (NashConv {self.nash_conv:.4g})"
        return f"{self.mistakes:,} mistakes in {self.asked:,} positions{where}; {verdict}{caveat}"

    def _repr_html_(self) -> str:
        return f"<p>{self}</p>{game._repr_svg_() if (game := self.losing_game) else ''}"

    def metrics(self) -> Metrics:
        names = "positions", "game_value", "mistakes", "missed_wins", "nash_conv"
        metrics: Metrics = {f"audit/{name}": getattr(self, name) for name in names}
        metrics["audit/optimal"] = int(self.optimal)
        if not self.whole:
            metrics["reached/positions"] = self.asked
            for name in ("mistakes", "missed_wins"):
                metrics[f"reached/{name}"] = metrics.pop(f"audit/{name}")
        if self.varies:
            metrics["audit/varies"] = 1
        for name, seat in self.seats.items():
            metrics[f"audit/losing_lines_{name.lower()}"] = min(seat.losing_lines, LARGEST_METRIC)
            metrics[f"audit/exploitability_{name.lower()}"] = seat.exploitability
            metrics[f"audit/regret_{name.lower()}"] = seat.regret
            for result, probability in seat.versus_random._asdict().items():
                metrics[f"versus_random/{result}_{name.lower()}"] = probability
        return metrics


def audit(agent: Agent, whole: bool | None = None) -> Audit:
    """Unless `whole`, it asks only where the agent's own play leads. None goes by its speed."""
    table = table_of(agent.game)
    if whole is None:
        whole = table.positions * agent.seconds_per_move() <= PATIENCE
    answers = None if whole else own_play(agent)
    response, best_moves = BestResponse(table.levels), MoveSets(table.levels)
    mistakes, missed_wins, at_random = 0, 0, False
    for chunk in best_response.chunks(table, "Auditing"):
        rows = _distinct(chunk)
        state, scores = chunk.states.index_select(0, rows), chunk.scores.index_select(0, rows)
        policy, best = (
            _recalled(answers, state, scores) if answers else ask(agent, state, scores > -torch.inf)
        )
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
    return Audit(
        positions=table.positions,
        asked=len(answers) if answers else table.positions,
        game_value=table.game_value,
        mistakes=mistakes,
        missed_wins=missed_wins,
        seats=seats,
        acts_at_random=at_random,
        varies=agent.varies,
        table=table,
    )


def _recalled(answers: Answers, state: State, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Perfect moves fill the positions that were not asked about, so they count for nothing."""
    best, known = scores == scores.amax(1, keepdim=True), answers.has(state)
    policy = normalize(best.double())
    policy[known], best[known] = answers[state[known]]
    return policy, best


def _distinct(chunk: Chunk) -> Tensor:
    return (chunk.original == torch.arange(len(chunk.original))).nonzero()[:, 0]


def _errors(scores: Tensor, best: Tensor) -> tuple[Tensor, Tensor]:
    """[positions] twice: whether a best move is a mistake, and whether it misses a win at once."""
    offered, taken = scores.amax(1), scores.where(best, torch.inf).amin(1)
    return taken.sign() < offered.sign(), (offered == WIN - 1) & (taken < offered)
