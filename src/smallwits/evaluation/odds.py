"""How likely an agent is to play a game that is shown, if its opponent does."""

from math import isnan, nan, prod

from smallwits.core.agent import Agent, normalize
from smallwits.outside.agent import chances_in
from smallwits.outside.examined import ExaminedAgent
from smallwits.solvers.game_tree import Line, positions_along

ALMOST_1 = 1 - 1e-9


def chance_of(agent: Agent, sign: int, line: Line) -> float:
    """Exactly 1 only if it has no other move at any turn. NaN if its answers vary."""
    if not isinstance(agent, ExaminedAgent):
        states = positions_along(agent.game, line)[:-1]
        own = (agent.game.player(states) == sign).nonzero()[:, 0].tolist()
        answers = chances_in(normalize(agent.policy(states[own]))) if own else []
        choices = [*zip(answers, (line[made] for made in own), strict=True)]
    elif agent.varies:
        return nan
    else:
        choices = agent.games[sign].choices_in(line)
    if all(len(chances) == 1 for chances, _ in choices):
        return 1
    return min(prod(chances.get(move, 0) for chances, move in choices), ALMOST_1)


def odds_in_words(chance: float) -> str:
    if isnan(chance):
        return "Its answers vary, so it may not reply like this again."
    if chance == 1:
        return "It will reply like this every time."
    share = "under 1%" if chance < 0.005 else "over 99%" if chance > 0.995 else f"{chance:.0%}"
    return f"It has a choice of moves, and replies like this in {share} of games."
