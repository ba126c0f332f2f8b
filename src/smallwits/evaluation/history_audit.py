"""Audits an agent whose moves depend on more than the position, from whole games that it played."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from smallwits.core.game import FORFEIT, SEATS, State
from smallwits.evaluation.audit_result import (
    Audit,
    Odds,
    SeatAudit,
    Shortfall,
    find_shortfall,
    most_reliable,
)
from smallwits.evaluation.mistakes import Mistakes, errors
from smallwits.evaluation.odds import Replies
from smallwits.outside.agent import likeliest
from smallwits.outside.examined import ExaminedAgent
from smallwits.outside.real_games import RealGames
from smallwits.solvers.best_response import BestResponse
from smallwits.solvers.game_tree import Line
from smallwits.solvers.induction import SolutionTable
from smallwits.solvers.levels import DRAW, ILLEGAL
from smallwits.solvers.turns import Turn


def audit_histories(agent: ExaminedAgent, table: SolutionTable) -> Audit:
    """Exact if all the agent's games were played. Otherwise counts errors in the sampled games."""
    record, value = _Games(agent, table), table.game_value
    doubt = next(filter(None, map(agent.doubt, agent.games)), None)
    seats = {
        name: SeatAudit(sign, sign * value, record)
        if doubt
        else SeatAudit.of(_best_response(agent.games[sign]), sign, value, record)
        for name, sign in SEATS.items()
    }
    states, _, best = record.best_moves
    is_mistaken, misses_a_win = errors(table.move_scores(states), best)
    return Audit(
        game=agent.game,
        positions=table.positions,
        asked=len(is_mistaken),
        game_value=value,
        mistakes=int(is_mistaken.sum()),
        missed_wins=int(misses_a_win.sum()),
        seats=seats,
        goes_by_position=False,
        varies=agent.varies,
        doubt=doubt,
    )


def shortfall_so_far(agent: ExaminedAgent, table: SolutionTable) -> Shortfall | None:
    """Of the games so far, the one that an audit would show as worse than perfect play."""
    record, value = _Games(agent, table), table.game_value
    return most_reliable(find_shortfall(record, sign, sign * value) for sign in SEATS.values())


class _Games:
    """The `Record` of played games. A position is a mistake if the agent errs there in any game."""

    def __init__(self, agent: ExaminedAgent, table: SolutionTable) -> None:
        self.agent, self.table = agent, table

    @cached_property
    def best_moves(self) -> tuple[State, Tensor, Tensor]:
        """The positions met, each one's earliest move number, and the best moves after any history.

        A position in which the agent ever forfeits has no best move.
        """
        moves, move_numbers = defaultdict[Turn, set[int]](set), dict[Turn, int]()
        answers = (it for games in self.agent.games.values() for it in games.answers.items())
        for line, (turn, chances) in sorted(answers, key=lambda it: len(it[0])):
            moves[turn].update(likeliest(chances))
            move_numbers.setdefault(turn, len(line) + 1)
        every_move = range(self.agent.game.num_moves)
        best = [[move in it and FORFEIT not in it for move in every_move] for it in moves.values()]
        states = torch.cat([turn.state for turn in moves])
        return states, torch.tensor([*move_numbers.values()]), torch.tensor(best)

    def shortest(self, sign: int, target: int, odds: Odds) -> Line | None:
        short = sorted(self.agent.games[sign].short_of(target), key=len)
        return next((line for line in short if self._odds(sign, line) <= odds), None)

    def mistakes(self) -> Iterator[Mistakes]:
        states, move_numbers, best = self.best_moves
        reachable = torch.ones(len(states), dtype=torch.bool)  # Each arose in one of its games.
        yield Mistakes.among(states, move_numbers, reachable, self.table.move_scores(states), best)

    def _odds(self, sign: int, line: Line) -> Odds:
        if (replies := Replies.of(self.agent, sign, line)).are_certain:
            return Odds.CERTAIN
        return Odds.BEST if replies.are_its_best else Odds.POSSIBLE


def _best_response(games: RealGames) -> BestResponse:
    """Runs the best-response pass over the played games, with one node per move sequence."""
    nodes: list[tuple[Line, Turn]] = [((), games.opening)]
    width = games.opening.game.num_moves
    size = sum(map(len, games.results))  # An upper bound on the number of histories.
    children, policy = np.full((size, width), ILLEGAL), np.zeros((size, width))
    for slot, (line, turn) in enumerate(nodes):
        own = games.answers[line][1] if turn.player == games.sign else None
        for move, weight in (own or dict.fromkeys(turn.moves, 1.0)).items():
            if move == FORFEIT:
                continue
            policy[slot, move] = weight
            if (after := turn.after(move)).moves:
                children[slot, move] = len(nodes)
                nodes.append(((*line, move), after))
            else:
                children[slot, move] = DRAW + after.outcome
    response, players = BestResponse(len(nodes)), torch.tensor([turn.player for _, turn in nodes])
    moves, chances = (torch.from_numpy(part[: len(nodes)]) for part in (children, policy))
    response.back_up(0, players, moves, chances, chances == chances.amax(1, keepdim=True))
    return response
