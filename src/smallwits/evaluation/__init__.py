"""Measures how good an agent is: exact audits, `prove`, and matches with confidence intervals."""

from smallwits.core.evaluator import Evaluator
from smallwits.core.metrics import Metrics, Report
from smallwits.evaluation.auditor import Auditor, PositionAuditor

__all__ = ["Auditor", "Evaluator", "Metrics", "PositionAuditor", "Report"]
