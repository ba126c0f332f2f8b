"""The audit of an agent that goes by the position: each is asked once, and every line counted."""

from dataclasses import replace

import torch
from torch import Tensor

from smallwits.agents.answers import Answers
from smallwits.core.agent import Agent, ask, normalize
from smallwits.core.game import SEATS, State
from smallwits.evaluation.audit_result import Audit, Odds, SeatAudit, errors
from smallwits.evaluation.own_play import own_play
from smallwits.solvers import best_response
from smallwits.solvers.best_response import BestResponse, Chunk, MoveSets
from smallwits.solvers.game_tree import Line, only_choice, shortest_line
from smallwits.solvers.induction import Table

EXACT_FLOATS = 2**53


def audit_positions(agent: Agent, table: Table, whole: bool = True) -> Audit:
    """Unless `whole`, it asks only where the agent's own play leads."""
    answers, levels = None if whole else own_play(agent), table.levels
    response, record = BestResponse(levels.reach * len(levels.symmetry)), _MoveTable(table)
    mistakes, missed_wins = 0, 0
    for chunk in best_response.chunks(table, "Auditing"):
        rows = _distinct(chunk)
        state, scores = chunk.states.index_select(0, rows), chunk.scores.index_select(0, rows)
        policy, best = (
            _recalled(answers, state, scores) if answers else ask(agent, state, scores > -torch.inf)
        )
        mistaken, missed = errors(scores, best)
        mistakes, missed_wins = mistakes + int(mistaken.sum()), missed_wins + int(missed.sum())
        if len(rows) < len(chunk.states):
            answer_of = torch.searchsorted(rows, chunk.original)
            policy, best = policy.index_select(0, answer_of), best.index_select(0, answer_of)
        response.back_up(chunk.start, chunk.players, chunk.children, policy, best)
        record.possible.store(chunk, policy > 0)
        record.best.store(chunk, best)

    seats = {}
    for name, sign in SEATS.items():
        seats[name] = seat = SeatAudit.of(response, sign, table.game_value, record)
        if seat.losing_lines >= EXACT_FLOATS:
            lines = best_response.count_losing_lines(table, record.best, sign)
            seats[name] = replace(seat, losing_lines=lines)
    held_is_optimal = all(seat.worst_of_best == seat.value for seat in seats.values())
    return Audit(
        game=agent.game,
        positions=table.positions,
        asked=len(answers) if answers else table.positions,
        game_value=table.game_value,
        mistakes=mistakes,
        missed_wins=missed_wins,
        seats=seats,
        optimal_when_held=held_is_optimal and not all(seat.optimal for seat in seats.values()),
    )


class _MoveTable:
    """A `Record` as bits. Games and positions are found when wanted, as there can be millions."""

    def __init__(self, table: Table) -> None:
        self.table, self.possible, self.best = table, MoveSets(table.levels), MoveSets(table.levels)

    def shortest(self, sign: int, target: int, odds: Odds) -> Line | None:
        def moves(state: State) -> Tensor:
            possible = self.possible.at(state)
            if odds is Odds.CERTAIN:
                return only_choice(possible)
            return possible & self.best.at(state) if odds is Odds.BEST else possible

        return shortest_line(self.table.levels.game, sign, target, moves)

    def mistaken(self) -> State:
        found = []
        for chunk in best_response.chunks(self.table, "Listing the mistakes"):
            rows = _distinct(chunk)
            best = self.best[chunk.start + rows.numpy()]
            found.append(chunk.states[rows[errors(chunk.scores[rows], best)[0]]])
        return torch.cat(found[::-1])


def _recalled(answers: Answers, state: State, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Perfect moves fill the positions that were not asked about, so they count for nothing."""
    best, known = scores == scores.amax(1, keepdim=True), answers.has(state)
    policy = normalize(best.double())
    policy[known], best[known] = answers[state[known]]
    return policy, best


def _distinct(chunk: Chunk) -> Tensor:
    return (chunk.original == torch.arange(len(chunk.original))).nonzero()[:, 0]
