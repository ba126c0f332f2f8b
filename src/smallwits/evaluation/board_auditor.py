"""The evaluator of a board game: the most exact measure that the game's size allows."""

from pathlib import Path
from typing import Any

from PIL.Image import Image

from smallwits.core.agent import Agent
from smallwits.core.evaluator import Evaluator
from smallwits.core.game import Game, title
from smallwits.core.metrics import Metrics, Report
from smallwits.core.registry import built_in_name, spec_of
from smallwits.data.labelled_file import read_labelled
from smallwits.data.move_labels import sampled_moves
from smallwits.evaluation.analysis import analyze
from smallwits.evaluation.audit import audit
from smallwits.evaluation.audit_result import Audit
from smallwits.evaluation.findings import Findings
from smallwits.evaluation.forgetting import MistakeHistory
from smallwits.evaluation.position_audit import PositionSet
from smallwits.evaluation.random_match import RandomMatch
from smallwits.evaluation.table_audit import audit_positions
from smallwits.evaluation.value_error import value_error
from smallwits.evaluation.verdict import describe
from smallwits.outside.examined import ExaminedAgent, draws_numbers, examined
from smallwits.solvers.size import Size
from smallwits.solvers.tables import table_if_any, table_of

AFFORDABLE, ON_REQUEST = 20_000_000, 1_000_000_000
"""Cost limits for auditing every position, as positions times evaluations per move.

Training allows AFFORDABLE (some minutes), and `evaluate` ON_REQUEST (about an hour). They are not
in seconds, since a slower machine would then log other metrics for the same seed.
"""
PROBE_SIMULATIONS = 64
SAMPLE = 5_000
"""How many solved positions are sampled when auditing every position would cost too much."""
LOSING_LINES = "audit/losing_lines_x", "audit/losing_lines_o"
BY_HISTORY = (
    "It keeps state, or goes by the order of the moves, so it cannot be asked about positions"
    " outside a game. For a verdict, use prove."
)


class BoardAuditor(Evaluator[Agent]):
    """Audits all positions if affordable, else a set of solved ones, else plays a random agent."""

    def __init__(
        self, game: Game, path: str | None = None, probe_simulations: int = PROBE_SIMULATIONS
    ) -> None:
        # Solving now refuses unsound rules, such as chance, before the run creates its folder.
        self.game, self.table = game, None if path else table_if_any(game)
        self.positions = self._solved_positions(path, probe_simulations)
        self.partial = self.positions or RandomMatch(game, probe_simulations)
        whole = ("audit/nash_conv",) if self.table and self.table.game_value else LOSING_LINES
        self.headline = ("audit/mistakes", *whole, *self.partial.headline)
        self.history = MistakeHistory()

    def measure(self, agent: Agent) -> Metrics:
        if self._is_small() and self._affords(agent, AFFORDABLE):
            result = self._quick_audit(agent)
            return result.metrics() | self.history.add(result) | self._value_error(agent)
        return self.partial.measure(agent)

    def pictures(self, agent: Agent) -> dict[str, Image]:
        pictures = {"opening/moves": analyze(agent).picture()} if self.table else {}
        if self.history.by_move:
            pictures["audit/mistakes_by_move"] = self.history.picture()
        return pictures

    def state_dict(self) -> dict[str, Any]:
        return self.history.state_dict()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.history.load_state_dict(state)

    def report(self, agent: Agent) -> Report:
        return self._report(agent, AFFORDABLE)

    def report_on_request(self, agent: Agent, whole: bool | None = None) -> Report:
        """The report for `evaluate`, which allows a longer audit than training does."""
        if not self.positions:
            return Report(
                {}, f"{title(self.game)} is too large to audit; for a verdict, use prove."
            )
        return self._report(agent, ON_REQUEST, whole)

    def comparable_report(self, agent: Agent) -> Report:
        """For a league: every agent is asked about the same positions, however slow it is."""
        if self._is_small():
            return self._findings(audit(agent, whole=True), agent)
        if isinstance(agent, ExaminedAgent) and agent.goes_by_history:
            return Report({}, BY_HISTORY)
        return self.partial.report(agent)

    def _report(self, agent: Agent, budget: int, whole: bool | None = None) -> Report:
        agent = examined(agent)
        if self._is_small() or self._affords(agent, budget) or (self.table and whole is not None):
            return self._findings(audit(agent, whole), agent)
        if isinstance(agent, ExaminedAgent) and agent.goes_by_history:
            return Report({}, BY_HISTORY)
        partial = (
            self.positions.thinned_for(agent) if self.positions and not whole else self.partial
        )
        report = partial.report(agent)
        if isinstance(report, Findings) and report.diagnosis and report.mistakes:
            report += Report({}, f"\n{report.diagnosis}")
        if not self.table:
            return report
        how = "evaluate" if self._affords(agent, ON_REQUEST) else "prove"
        note = f"It was not audited in all {self.table.positions:,} positions, to save time."
        return report + Report({}, f"{note} For an exact verdict, use {how}.")

    def _findings(self, result: Audit, agent: Agent) -> Findings:
        return Findings(
            result.metrics() | self._value_error(agent),
            describe(result, agent),
            {"audit/line": lost.moves if (lost := result.losing_game) else None},
            diagnosis=result.diagnosis,
            mistakes=result.mistakes,
            positions=result.asked,
            audit=result,
        )

    def _value_error(self, agent: Agent) -> Metrics:
        return value_error(agent, table_of(self.game)) if self._is_small() else {}

    def _solved_positions(self, path: str | None, probe_simulations: int) -> PositionSet | None:
        """Labelled positions: from `path`, else the game's bundled file, else a solver's sample."""
        game = self.game
        shipped = spec_of(game).solved_positions(game) if built_in_name(game) else None
        if file := Path(path).expanduser() if path else shipped:
            solved = read_labelled(file, game, every_best_move=True)
            name = f"the positions of {path}" if path else "the shipped positions"
        elif self.table:
            solved, name = sampled_moves(self.table, SAMPLE), "a fixed sample of positions"
        else:
            return None
        return PositionSet(game, solved, name, probe_simulations)

    def _quick_audit(self, agent: Agent) -> Audit:
        """The audit logged during training. It plays test games only if the agent uses an RNG."""
        return audit(agent) if draws_numbers(agent) else audit_positions(agent, table_of(self.game))

    def _is_small(self) -> bool:
        return bool(self.table and self.table.size is Size.SMALL)

    def _affords(self, agent: Agent, budget: int) -> bool:
        return bool(self.table and self.table.positions * agent.effort <= budget)
