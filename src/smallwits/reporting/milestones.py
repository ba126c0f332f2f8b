"""When a run first became unbeatable, and whether it stayed so."""

from smallwits.core.metrics import Metrics
from smallwits.training.history import Curves

LOSING_LINES = {"safe_as_x": ["audit/losing_lines_x"], "safe_as_o": ["audit/losing_lines_o"]}
LOSING_LINES["unbeatable"] = [*LOSING_LINES["safe_as_x"], *LOSING_LINES["safe_as_o"]]
MILESTONES = [f"{kind}/{name}" for kind in ("first", "lapses") for name in LOSING_LINES]


def milestones(curves: Curves) -> Metrics:
    """When the audit first found no losing line, and how often it found one again."""
    found: Metrics = {}
    for name, tags in LOSING_LINES.items():
        steps = sorted(curves.get(tags[0], {}))
        safe = [not any(curves[tag].get(step) for tag in tags) for step in steps]
        if any(safe):
            found[f"first/{name}"] = steps[safe.index(True)]
            if later := safe[safe.index(True) + 1 :]:
                found[f"lapses/{name}"] = later.count(False) / len(later)
    return found
