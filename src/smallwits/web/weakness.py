"""A game in which a person beats the agent as it plays them, and what to say about it."""

from typing import NamedTuple

import torch

from smallwits.core.agent import Agent
from smallwits.core.game import SEATS, seat_name
from smallwits.evaluation.auditor import AFFORDABLE
from smallwits.evaluation.proof import prove
from smallwits.solvers.game_tree import Line, positions_along, shortest_line
from smallwits.solvers.survey import looks_small
from smallwits.solvers.tables import table_of
from smallwits.waiting import PATIENCE

SECONDS_PER_SEAT = 15


class Weakness(NamedTuple):
    agent_seat: str | None
    moves: list[int]
    text: str


def weakness(agent: Agent, agent_seat: str) -> Weakness:
    """In that seat if it can be beaten there, and otherwise in the other."""
    game, first, is_whole, notes = agent.game, SEATS[agent_seat], _can_walk(agent), list[str]()
    when = f"when it plays {agent.play_name}"
    safe: list[bool] = []
    for sign in (first, -first):
        line, is_known = (_shortest(agent, sign), True) if is_whole else _scouted(agent, sign)
        you = seat_name(-sign)
        if line:
            notes.append(
                f"This is {'the shortest' if is_whole else 'one'} way to beat it as {you}."
            )
            if is_whole and sign * table_of(game).game_value < 0:
                notes.append(f"{you} can always win this game, even against perfect play.")
            notes.append(_odds(agent, sign, line))
            labels = [game.first_label + move for move in line]
            return Weakness(seat_name(sign), labels, " ".join(notes))
        safe.append(is_known and not agent.varies)
        notes.append(
            f"You cannot beat it as {you} {when}."
            if safe[-1]
            else f"A short search found no way to beat it as {you}."
        )
    text = f"It cannot be beaten, in either seat, {when}." if all(safe) else " ".join(notes)
    return Weakness(None, [], text)


def _can_walk(agent: Agent) -> bool:
    if not looks_small(agent.game):
        return False
    positions = table_of(agent.game).positions
    return (
        positions * agent.effort <= AFFORDABLE and positions * agent.seconds_per_move() <= PATIENCE
    )


def _shortest(agent: Agent, sign: int) -> Line | None:
    return shortest_line(agent.game, sign, 0, lambda state: agent.play_policy(state) > 0)


def _scouted(agent: Agent, sign: int) -> tuple[Line | None, bool]:
    """A line if one is found, and whether there is surely none. It follows its best moves alone."""
    proof = prove(agent, "x" if sign > 0 else "o", "draw", max_seconds=SECONDS_PER_SEAT)
    line = proof.losing_game.line if proof.losing_game else None
    return line, proof.result == "proved" and not draws_its_moves(agent)


def _odds(agent: Agent, sign: int, line: Line) -> str:
    states = positions_along(agent.game, line)[:-1]
    own = agent.game.player(states) == sign
    chance = float(agent.play_policy(states[own]).gather(1, torch.tensor(line)[own, None]).prod())
    if agent.varies:
        return "Its answers vary, so it may not reply like this again."
    if chance > 0.995:
        return "It will reply like this every time."
    share = f"{chance:.0%}" if chance >= 0.005 else "under 1%"
    return f"It draws its moves at random, so it replies like this in {share} of games."


def draws_its_moves(agent: Agent) -> bool:
    """As far as the opening shows. A search is not made to think about it."""
    opening = agent.game.initial(1, "cpu")
    return not agent.as_searcher() and agent.acts_at_random(*agent.answer(opening))
