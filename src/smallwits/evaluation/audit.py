"""The audit: by position where the agent allows that, and otherwise by the games that it plays."""

from dataclasses import replace

from smallwits.core.agent import Agent
from smallwits.evaluation.audit_result import Audit
from smallwits.evaluation.history_audit import audit_histories
from smallwits.evaluation.table_audit import audit_positions
from smallwits.outside.examined import SAMPLE_SECONDS, ExaminedAgent, examined
from smallwits.outside.real_games import MAX_GAMES
from smallwits.runtime.progress import TIME_BUDGET_SECONDS
from smallwits.solvers.induction import Table
from smallwits.solvers.tables import table_of


def audit(agent: Agent, whole: bool | None = None) -> Audit:
    """Unless `whole`, it asks only where the agent's own play leads. None goes by its speed."""
    table = table_of(agent.game)
    agent = examined(agent)
    if whole is None:
        whole = table.positions * agent.seconds_per_move() <= TIME_BUDGET_SECONDS
    if not isinstance(agent, ExaminedAgent):
        return audit_positions(agent, table, whole)

    result = _by_position(agent, table, whole) or _by_history(agent, table)
    if not result.optimal and (result.optimal_when_held or agent.kept.draws_own_moves):
        held = audit(agent.held_to_best(), whole=False)  # That is a good verdict too.
        result = replace(result, optimal_when_held=held.optimal)
    return replace(result, real_games=sum(len(games.results) for games in agent.games.values()))


def _by_position(agent: ExaminedAgent, table: Table, whole: bool) -> Audit | None:
    """None if real games show that it does not go by the position."""
    for sign in agent.games:
        if agent.kept.sees_history and agent.goes_by_position:
            agent.play_all(sign)  # Its answers may differ after only a few histories.
    if not agent.goes_by_position:
        return None
    result = audit_positions(agent, table, whole)
    _check(agent, result)
    return result if agent.goes_by_position else None


def _by_history(agent: ExaminedAgent, table: Table) -> Audit:
    if agent.goes_by_history and all(map(agent.play_all, agent.games)):
        for games in agent.games.values():
            games.repeat(len(games.answers), SAMPLE_SECONDS)  # Its last moves were asked only once.
        _check(agent, result := audit_histories(agent, table))
        if agent.goes_by_history:
            return result
    for sign, games in agent.games.items():  # No exact figure can be had, but a lost game may.
        games.guide = table
        games.sample(MAX_GAMES, SAMPLE_SECONDS, target=sign * table.game_value)
    if short := audit_histories(agent, table).shortfall:
        agent.replay(short.sign, short.line)
    return audit_histories(agent, table)


def _check(agent: ExaminedAgent, result: Audit) -> None:
    """Puts what the result claims to the test of real games."""
    for seat in result.seats.values():
        if seat.shortfall:
            agent.replay(seat.sign, seat.shortfall.line)
        if seat.worst >= 0:
            agent.confirm(seat.sign)
    agent.compare()
