"""Finds and explains a game that beats the agent, for the "Show me how to beat it" button."""

from typing import NamedTuple

from smallwits.core.agent import Agent
from smallwits.core.game import SEATS, seat_name
from smallwits.evaluation.board_auditor import AFFORDABLE
from smallwits.evaluation.odds import Replies
from smallwits.evaluation.proof import prove
from smallwits.outside.examined import ExaminedAgent, examined
from smallwits.solvers.game_tree import Line, only_choice, shortest_line
from smallwits.solvers.size import Size, size_of
from smallwits.solvers.tables import table_of

SECONDS_PER_SEAT = 15
TIES = "While you follow it here, its tied moves fall as shown."


class Weakness(NamedTuple):
    agent_seat: str | None
    moves: list[int]
    text: str
    certain: bool = False
    """True if the agent always plays its side of `moves`, so that the win can be repeated."""
    by_ties: bool = False
    """True if the win depends on how the agent breaks ties between its best moves.

    While the person follows this game, the page breaks the agent's ties the same way.
    """


def weakness(agent: Agent, agent_seat: str) -> Weakness:
    """Looks for a game that the agent loses as `agent_seat` (X or O), or else as the other."""
    game, first, notes, safe = agent.game, SEATS[agent_seat], list[str](), list[bool]()
    agent = examined(agent)
    is_exhaustive = _can_search_all(agent)
    for sign in (first, -first):
        line, is_known = (
            (_shortest(agent, sign), True) if is_exhaustive else _search_briefly(agent, sign)
        )
        you = seat_name(-sign)
        if line:
            replies = Replies.of(agent, sign, line)
            which = "the shortest sure" if is_exhaustive and replies.are_certain else "one"
            notes.append(f"This is {which} way to beat it as {you}.")
            if size_of(game) is Size.SMALL and sign * table_of(game).game_value < 0:
                notes.append(f"{you} can always win this game, even against perfect play.")
            labels = [game.first_label + move for move in line]
            by_ties = replies.are_its_best and not (replies.are_certain or agent.drawn_name)
            notes += [str(replies), TIES] if by_ties else [str(replies)]
            return Weakness(seat_name(sign), labels, " ".join(notes), replies.are_certain, by_ties)
        safe.append(is_known)
        notes.append(
            f"You cannot beat it as {you}."
            if is_known
            else f"A short search found no way to beat it as {you}."
        )
    text = "It cannot be beaten, in either seat." if all(safe) else " ".join(notes)
    return Weakness(None, [], text)


def _can_search_all(agent: Agent) -> bool:
    """Whether it is affordable to search all the agent's games for the shortest loss.

    Never for a user's agent: that needs `prove`, which also plays whole games to check its result.
    """
    if isinstance(agent, ExaminedAgent) or size_of(agent.game) is not Size.SMALL:
        return False
    return table_of(agent.game).positions * agent.effort <= AFFORDABLE


def _shortest(agent: Agent, sign: int) -> Line | None:
    """The agent's shortest loss as `sign` (+1 X, -1 O), preferably by moves it always makes."""
    sure = shortest_line(agent.game, sign, 0, lambda state: only_choice(agent.policy(state) > 0))
    return sure or shortest_line(agent.game, sign, 0, lambda state: agent.policy(state) > 0)


def _search_briefly(agent: Agent, sign: int) -> tuple[Line | None, bool]:
    """Runs `prove` for a limited time.

    Returns a losing game if it finds one, and whether it proved that none exists.
    """
    proof = prove(agent, "x" if sign > 0 else "o", "draw", max_seconds=SECONDS_PER_SEAT)
    return proof.losing_game.line if proof.losing_game else None, proof.result == "proved"
