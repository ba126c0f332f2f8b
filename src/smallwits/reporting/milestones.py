"""Metrics of a whole curve: when a run first became unbeatable, optimal or perfect, and whether it
stayed so.
"""

from smallwits.reporting.verdicts import GOALS, Figures, established_curves
from smallwits.training.history import SECONDS, Curves

TIMES = "first", "seconds"
KINDS = *TIMES, "ever", "lapses"
MILESTONES = [f"{kind}/{goal}" for kind in KINDS for goal in GOALS]


def milestones(curves: Curves) -> Figures:
    """For each goal: whether and when an audit first found it met, and the share of later audits
    that did not.

    If the goal was never met, the time given is the run's whole length, which is a lower bound.
    """
    found: Figures = {}
    judged = established_curves(curves)
    for goal in GOALS:
        verdicts = judged.get(f"audit/{goal}", {})
        if len(verdicts) < 2:  # A large game is audited only once, at the end, so it has no curve.
            continue
        steps, met = list(verdicts), list(verdicts.values())
        # The goal may have been met at an inconclusive audit, so whether and when are unknown.
        if None in met and not any(met):
            found |= dict.fromkeys(f"{kind}/{goal}" for kind in KINDS)
            continue
        first = met.index(True) if any(met) else len(met) - 1
        found |= {f"ever/{goal}": any(met), f"first/{goal}": steps[first]}
        if steps[first] in curves.get(SECONDS, {}):
            found[f"seconds/{goal}"] = curves[SECONDS][steps[first]]
        if later := met[first + 1 :]:
            found[f"lapses/{goal}"] = sum(not verdict for verdict in later) / len(later)
    return found


def is_cut_short(metrics: Figures, tag: str) -> bool:
    """Whether this time to a goal is only a lower bound, because the run never reached it."""
    kind, _, goal = tag.partition("/")
    return kind in TIMES and metrics.get(f"ever/{goal}") is False
