"""The audit's entry point. It picks the method that is valid for the agent.

An agent whose moves depend only on the position is checked against the solved game's table. Any
other is audited by playing whole games against it, each with a fresh copy of the agent.
"""

from dataclasses import replace

from smallwits.core.agent import Agent
from smallwits.evaluation.audit_result import Audit, SeatAudit
from smallwits.evaluation.history_audit import audit_histories, shortfall_so_far
from smallwits.evaluation.table_audit import audit_positions
from smallwits.outside.agent import History
from smallwits.outside.examined import TOO_SLOW, ExaminedAgent, examined
from smallwits.runtime.progress import TIME_BUDGET_SECONDS
from smallwits.solvers.induction import SolutionTable
from smallwits.solvers.tables import table_of


def audit(agent: Agent, whole: bool | None = None) -> Audit:
    """Compares the agent with perfect play.

    With `whole=True` the agent is asked about every position, and with False only about those that
    its own play can reach. None means True unless the agent is too slow.
    """
    table = table_of(agent.game)
    agent = examined(agent)
    if whole is None:
        whole = table.positions * agent.seconds_per_move() <= TIME_BUDGET_SECONDS
    if isinstance(agent, ExaminedAgent):
        result = _by_position(agent, table, whole) or _by_history(agent, table)
        unplayed = any(
            it.worst >= 0 and not agent.games[it.sign].is_complete for it in result.seats.values()
        )
        result = replace(result, real_games=agent.games_played, has_unplayed_games=unplayed)
    else:
        result = audit_positions(agent, table, whole)
    return replace(result, optimal_when_held=_is_optimal_only_when_held(agent, result))


def _by_position(agent: ExaminedAgent, table: SolutionTable, whole: bool) -> Audit | None:
    """Audits by position. None if whole games show that the agent's moves depend on more."""
    for sign in agent.games:
        if agent.kept.history is not History.UNSEEN and agent.goes_by_position:
            agent.play_all(sign)  # A sample could miss the few histories that change its answer.
    if not agent.goes_by_position:
        return None
    result = audit_positions(agent, table, whole)
    _verify(agent, result)
    if agent.is_unconfirmed and result.optimal:
        seats = {name: SeatAudit(it.sign, it.value, it.record) for name, it in result.seats.items()}
        result = replace(result, seats=seats, doubt=TOO_SLOW)
    return result if agent.goes_by_position else None


def _by_history(agent: ExaminedAgent, table: SolutionTable) -> Audit:
    """Audits from whole games: exact if the agent is deterministic and all of them fit in time."""
    if agent.goes_by_history and all(map(agent.play_all, agent.games)):
        for games in agent.games.values():
            # Each game's last move was asked for only once, so replay to see if it is random.
            games.repeat(len(games.answers), agent.sample_seconds)
        _verify(agent, result := audit_histories(agent, table))
        if agent.goes_by_history:
            return result
    # No exact figure is possible, but we can still look for a game that the agent loses.
    for sign in agent.games:
        agent.seek_shortfall(sign, sign * table.game_value, table)
    if shortfall := shortfall_so_far(agent, table):
        agent.verify(shortfall.sign, shortfall.line, is_good=False)
    return audit_histories(agent, table)


def _verify(agent: ExaminedAgent, result: Audit) -> None:
    """Checks the audit's verdicts and losing games by playing fresh copies of the agent."""
    for seat in result.seats.values():
        line = seat.shortfall.line if seat.shortfall else None
        agent.verify(seat.sign, line, is_good=seat.worst >= 0)
    agent.compare()


def _is_optimal_only_when_held(agent: Agent, result: Audit) -> bool:
    """Whether an agent that is not optimal would be, if it made only its best moves."""
    if result.optimal:
        return False
    best_moves_suffice = all(seat.worst_of_best == seat.value for seat in result.seats.values())
    if isinstance(agent, ExaminedAgent) and (best_moves_suffice or agent.kept.draws_own_moves):
        # A user's agent is never called optimal untested, so audit its best-moves version too.
        return audit(agent.held_to_best(), whole=False).optimal
    return best_moves_suffice
