"""Audits an agent that depends only on the position, by asking it once about each position."""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor

from smallwits.agents.answers import Answers
from smallwits.core.agent import Agent, normalize
from smallwits.core.game import SEATS, State
from smallwits.evaluation.audit_result import Audit, Odds, SeatAudit
from smallwits.evaluation.mistakes import Mistakes, errors
from smallwits.runtime.progress import counting
from smallwits.solvers import best_response
from smallwits.solvers.best_response import BestResponse, MoveSets
from smallwits.solvers.game_tree import GameTree, Line, only_choice, shortest_line
from smallwits.solvers.induction import SolutionTable
from smallwits.solvers.reach import reach
from smallwits.solvers.size import Size

EXACT_FLOATS = 2**53
"""A float64 holds every integer below this exactly."""


def audit_positions(agent: Agent, table: SolutionTable, whole: bool = True) -> Audit:
    """With `whole=False`, the agent is asked only about positions that its own play can reach."""
    answers, levels = None if whole else _answers_in_own_games(agent), table.levels
    response, record = BestResponse(levels.reach * len(levels.symmetry)), _MoveTable(table)
    mistakes, missed_wins, policies = 0, 0, []
    for chunk in best_response.chunks(table, "Auditing"):
        rows = chunk.distinct_rows()
        state, scores = chunk.states.index_select(0, rows), chunk.scores.index_select(0, rows)
        policy, best = _recalled(answers, state, scores) if answers else _ask(agent, state)
        mistaken, missed = errors(scores, best)
        mistakes, missed_wins = mistakes + int(mistaken.sum()), missed_wins + int(missed.sum())
        if len(rows) < len(chunk.states):  # Copy each answer to the slots that repeat its state.
            answer_of = torch.searchsorted(rows, chunk.original)
            policy, best = policy.index_select(0, answer_of), best.index_select(0, answer_of)
        response.back_up(chunk.start, chunk.players, chunk.children, policy, best)
        record.possible.store(chunk, policy > 0)
        record.best.store(chunk, best)
        if whole and table.size is Size.SMALL:
            policies.append(policy)

    seats = {}
    for name, sign in SEATS.items():
        seats[name] = seat = SeatAudit.of(response, sign, table.game_value, record)
        if seat.losing_lines >= EXACT_FLOATS:
            lines = best_response.count_losing_lines(table, record.best, sign)
            seats[name] = replace(seat, losing_lines=lines)
    return Audit(
        game=agent.game,
        positions=table.positions,
        asked=len(answers) if answers else table.positions,
        game_value=table.game_value,
        mistakes=mistakes,
        missed_wins=missed_wins,
        seats=seats,
        policy=torch.cat(policies[::-1]) if policies else None,
    )


class _MoveTable:
    """The `Record` of a table audit: the agent's possible and best moves in every position."""

    def __init__(self, table: SolutionTable) -> None:
        self.table, self.possible, self.best = table, MoveSets(table.levels), MoveSets(table.levels)

    def shortest(self, sign: int, target: int, odds: Odds) -> Line | None:
        def moves(state: State) -> Tensor:
            possible = self.possible.at(state)
            if odds is Odds.CERTAIN:
                return only_choice(possible)
            return possible & self.best.at(state) if odds is Odds.BEST else possible

        def forfeits(state: State) -> Tensor:
            return ~self.possible.at(state).any(1)

        return shortest_line(self.table.levels.game, sign, target, moves, forfeits)

    def mistakes(self) -> Iterator[Mistakes]:
        for chunk, depths, reachable in reach(self.table, self.possible, "Listing the mistakes"):
            rows = chunk.distinct_rows()
            states, scores = chunk.states[rows], chunk.scores[rows]
            best = self.best[chunk.start + rows.numpy()]
            yield Mistakes.among(states, depths[rows] + 1, reachable[rows], scores, best)


def _answers_in_own_games(agent: Agent) -> Answers:
    """Asks the agent about each position that its own moves allow, in either seat.

    These answers decide every figure of an audit except the counts of mistakes and missed wins.
    """
    answers = Answers()

    def choose(state: State) -> Tensor:
        policy, best = answers[state] = _ask(agent, state)
        add(len(state))
        return best | (policy > 0)

    with counting("Following its own play") as add:
        for sign in SEATS.values():
            tree = GameTree(agent.game, sign)
            for level in tree.breadth_first():
                for nodes in tree.batches(level):
                    tree.expand(nodes, choose)
    return answers


def _ask(agent: Agent, state: State) -> tuple[Tensor, Tensor]:
    policy, best = agent.answer(state)
    return policy.double(), best


def _recalled(answers: Answers, state: State, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Looks up the agent's answers. Other positions get perfect moves, so they add no mistakes."""
    best, known = scores == scores.amax(1, keepdim=True), answers.has(state)
    policy = normalize(best.double())
    policy[known], best[known] = answers[state[known]]
    return policy, best
