"""When a run first became unbeatable, optimal or perfect, and whether it stayed so."""

from smallwits.core.metrics import Metrics
from smallwits.training.history import SECONDS, Curves

LOSING_LINES = {"safe_as_x": ["audit/losing_lines_x"], "safe_as_o": ["audit/losing_lines_o"]}
LOSING_LINES["unbeatable"] = [*LOSING_LINES["safe_as_x"], *LOSING_LINES["safe_as_o"]]
GOALS = {name: dict.fromkeys(tags, 0) for name, tags in LOSING_LINES.items()}
GOALS |= {"optimal": {"audit/optimal": 1}, "perfect": {"audit/mistakes": 0}}
"""By name: the value that each tag must have."""
TIMES = "first", "seconds"
MILESTONES = [f"{kind}/{name}" for kind in (*TIMES, "ever", "lapses") for name in GOALS]


def milestones(curves: Curves) -> Metrics:
    """When the audit first found each goal met, and how often it later found it missed.

    A run that never met it counts with its whole length, which its true time exceeds.
    """
    found: Metrics = {}
    for name, goal in GOALS.items():
        steps = sorted(curves.get(next(iter(goal)), {}))
        if len(steps) < 2:  # A large game is audited only at the end.
            continue
        met = [all(curves[tag].get(step) == goal[tag] for tag in goal) for step in steps]
        first = met.index(True) if any(met) else len(met) - 1
        found |= {f"ever/{name}": any(met), f"first/{name}": steps[first]}
        if steps[first] in curves.get(SECONDS, {}):
            found[f"seconds/{name}"] = curves[SECONDS][steps[first]]
        if later := met[first + 1 :]:
            found[f"lapses/{name}"] = later.count(False) / len(later)
    return found


def is_cut_short(metrics: Metrics, tag: str) -> bool:
    """Whether that time is only the length of a run that never got there."""
    kind, _, name = tag.partition("/")
    return kind in TIMES and not metrics.get(f"ever/{name}", True)
