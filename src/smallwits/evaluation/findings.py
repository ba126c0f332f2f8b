"""The report of an audit, with the objects behind it, from which a page is made."""

from dataclasses import dataclass

from smallwits.core.metrics import Report
from smallwits.evaluation.audit_result import Audit
from smallwits.evaluation.diagnosis import Diagnosis


@dataclass(frozen=True, kw_only=True)
class Findings(Report):
    diagnosis: Diagnosis | None
    """None for a file of positions that marks the good moves, and does not score the others."""
    mistakes: int
    positions: int
    """How many positions the agent was asked about."""
    audit: Audit | None = None
    """None if those were a set of solved positions, which gives no verdict."""
