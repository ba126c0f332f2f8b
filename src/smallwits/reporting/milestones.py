"""When a run first became unbeatable, or optimal, and whether it stayed so."""

from smallwits.core.metrics import Metrics
from smallwits.training.history import Curves

LOSING_LINES = {"safe_as_x": ["audit/losing_lines_x"], "safe_as_o": ["audit/losing_lines_o"]}
LOSING_LINES["unbeatable"] = [*LOSING_LINES["safe_as_x"], *LOSING_LINES["safe_as_o"]]
GOALS = {name: dict.fromkeys(tags, 0) for name, tags in LOSING_LINES.items()}
GOALS["optimal"] = {"audit/optimal": 1}
"""By name: the value that each tag must have."""
MILESTONES = [f"{kind}/{name}" for kind in ("first", "lapses") for name in GOALS]


def milestones(curves: Curves) -> Metrics:
    """When the audit first found each goal met, and how often it later found it missed."""
    found: Metrics = {}
    for name, goal in GOALS.items():
        steps = sorted(curves.get(next(iter(goal)), {}))
        met = [all(curves[tag].get(step) == goal[tag] for tag in goal) for step in steps]
        if any(met):
            found[f"first/{name}"] = steps[met.index(True)]
            if later := met[met.index(True) + 1 :]:
                found[f"lapses/{name}"] = later.count(False) / len(later)
    return found
