"""How good an agent is: the exact audit, and matches with intervals."""

from smallwits.evaluation.auditor import Auditor
from smallwits.evaluation.evaluator import Evaluator, Metrics, Report
from smallwits.evaluation.greedy_match import GreedyMatch
from smallwits.evaluation.position_audit import PositionAuditor

__all__ = ["Auditor", "Evaluator", "GreedyMatch", "Metrics", "PositionAuditor", "Report"]
