"""Compares the values that an agent has learned with the solver's."""

from smallwits.core.agent import Agent
from smallwits.core.metrics import Metrics
from smallwits.solvers import limits
from smallwits.solvers.induction import SolutionTable


def value_error(agent: Agent, table: SolutionTable) -> Metrics:
    """The root mean square error over a small game's positions. Empty if it has no values."""
    states, squares, size = table.levels.index.states, 0.0, limits.chunk_size(agent.game)
    for state, score_for_x in zip(states.split(size), table.scores.split(size), strict=True):
        if (values := agent.position_values(state)) is None:
            return {}
        perfect = score_for_x.sign() * agent.game.player(state)
        squares += float((values.double() - perfect).square().sum())
    return {"audit/value_error": (squares / len(states)) ** 0.5}
