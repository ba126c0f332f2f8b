"""The audit of an agent that does not go by the position alone, from the games that it played."""

from collections import defaultdict

import numpy as np
import torch

from smallwits.core.game import SEATS, State
from smallwits.evaluation.audit_result import Audit, Odds, SeatAudit, errors
from smallwits.evaluation.odds import Replies
from smallwits.outside.agent import likeliest
from smallwits.outside.examined import ExaminedAgent
from smallwits.outside.real_games import RealGames
from smallwits.solvers.best_response import BestResponse
from smallwits.solvers.game_tree import Line
from smallwits.solvers.induction import Table
from smallwits.solvers.levels import DRAW, ILLEGAL
from smallwits.solvers.turns import Turn


def audit_histories(agent: ExaminedAgent, table: Table) -> Audit:
    """It is exact if they are all its games. Otherwise it has only the counts in that sample."""
    record, value = _Games(agent, table), table.game_value
    doubt = next(filter(None, map(agent.doubt, agent.games)), None)
    seats = {
        name: SeatAudit(sign, sign * value, record)
        if doubt
        else SeatAudit.of(_best_response(agent.games[sign]), sign, value, record)
        for name, sign in SEATS.items()
    }
    held_is_optimal = all(seat.worst_of_best == seat.value for seat in seats.values())
    return Audit(
        game=agent.game,
        positions=table.positions,
        asked=len(record.states),
        game_value=value,
        mistakes=int(record.is_mistaken.sum()),
        missed_wins=int(record.misses_a_win.sum()),
        seats=seats,
        optimal_when_held=held_is_optimal and not all(seat.optimal for seat in seats.values()),
        goes_by_position=False,
        varies=agent.varies,
        doubt=doubt,
    )


class _Games:
    """A `Record`. A position has a mistake if the agent makes one there after any history."""

    def __init__(self, agent: ExaminedAgent, table: Table) -> None:
        self.agent = agent
        moves = defaultdict[Turn, set[int]](set)
        answers = (it for games in agent.games.values() for it in games.answers.items())
        for _, (turn, chances) in sorted(answers, key=lambda it: len(it[0])):
            moves[turn].update(likeliest(chances))
        self.states = torch.cat([turn.state for turn in moves])
        best = [[move in made for move in range(agent.game.num_moves)] for made in moves.values()]
        self.is_mistaken, self.misses_a_win = errors(
            table.move_scores(self.states), torch.tensor(best)
        )

    def shortest(self, sign: int, target: int, odds: Odds) -> Line | None:
        short = sorted(self.agent.games[sign].short_of(target), key=len)
        return next((line for line in short if self._odds(sign, line) <= odds), None)

    def mistaken(self) -> State:
        return self.states[self.is_mistaken]

    def _odds(self, sign: int, line: Line) -> Odds:
        if (replies := Replies.of(self.agent, sign, line)).are_certain:
            return Odds.CERTAIN
        return Odds.BEST if replies.are_its_best else Odds.POSSIBLE


def _best_response(games: RealGames) -> BestResponse:
    """Each history is a slot, as each position is in a table."""
    nodes: list[tuple[Line, Turn]] = [((), games.opening)]
    width = games.opening.game.num_moves
    size = sum(map(len, games.results))  # At most; each move of a game leaves one history.
    children, policy = np.full((size, width), ILLEGAL), np.zeros((size, width))
    for slot, (line, turn) in enumerate(nodes):
        own = games.answers[line][1] if turn.player == games.sign else None
        for move, weight in (own or dict.fromkeys(turn.moves, 1.0)).items():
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
