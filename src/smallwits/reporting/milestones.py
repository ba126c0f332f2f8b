"""When a run first became unbeatable, optimal or perfect, and whether it stayed so."""

from smallwits.reporting.verdicts import GOALS, Figures, established_curves
from smallwits.training.history import SECONDS, Curves

TIMES = "first", "seconds"
KINDS = *TIMES, "ever", "lapses"
MILESTONES = [f"{kind}/{goal}" for kind in KINDS for goal in GOALS]


def milestones(curves: Curves) -> Figures:
    """When the audit first found each goal met, and how often it later did not.

    A run that never met it counts with its whole length, which its true time exceeds.
    """
    found: Figures = {}
    judged = established_curves(curves)
    for goal in GOALS:
        verdicts = judged.get(f"audit/{goal}", {})
        if len(verdicts) < 2:  # A large game is audited only at the end.
            continue
        steps, met = list(verdicts), list(verdicts.values())
        if None in met and not any(met):  # It may have met the goal at an audit with no verdict.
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
    """Whether that time is only the length of a run that never got there."""
    kind, _, goal = tag.partition("/")
    return kind in TIMES and metrics.get(f"ever/{goal}") is False
