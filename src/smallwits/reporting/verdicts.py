"""Derives yes-or-no verdicts, such as "unbeatable", from an audit's metrics."""

from collections import defaultdict
from typing import TypeAlias

from smallwits.core.metrics import Metrics
from smallwits.training.history import Curves

Figures: TypeAlias = dict[str, float | None]
"""Metrics by name. A verdict is a bool, and None means that the audit was inconclusive."""
NOT_ESTABLISHED = "not established"

EXPLOITABILITY = "audit/exploitability_x", "audit/exploitability_o"
LOSING_LINES = "audit/losing_lines_x", "audit/losing_lines_o"
WHOLE_AUDIT = (
    *EXPLOITABILITY,
    *LOSING_LINES,
    *(f"audit/{name}" for name in ("mistakes", "missed_wins", "nash_conv", "regret_x", "regret_o")),
    *(f"versus_random/{result}_{seat}" for result in ("win", "draw", "loss") for seat in "xo"),
)
"""The metrics that only an exact audit gives, and not one that samples the agent's moves."""
GOALS = "optimal", "perfect", "unbeatable", "safe_as_x", "safe_as_o", "no_losing_lines"


def established(metrics: Metrics) -> Figures:
    """Adds a yes-or-no verdict per goal, such as `audit/unbeatable`, to one audit's metrics.

    If the audit only sampled the agent's moves, the verdicts and exact metrics become None.
    """
    is_sampled = "audit/optimal" in metrics and metrics.keys().isdisjoint(WHOLE_AUDIT)
    if metrics.get("audit/varies") or is_sampled:
        # These metrics describe one sample of the agent's moves; another sample might differ.
        reached = (tag for tag in metrics if tag.startswith("reached/"))
        unknown = [*WHOLE_AUDIT, *reached, *(f"audit/{goal}" for goal in GOALS)]
        return metrics | dict.fromkeys(unknown)
    return {**metrics, **{f"audit/{goal}": met for goal, met in _verdicts(metrics).items()}}


def established_curves(curves: Curves) -> dict[str, dict[int, float | None]]:
    """Applies `established` to each audit of a run. Returns {metric name: {step: value}}."""
    audits = defaultdict[int, Metrics](dict)
    for tag, points in curves.items():
        for step, value in points.items():
            audits[step][tag] = value
    judged = defaultdict[str, dict[int, float | None]](dict)
    for step in sorted(audits):
        for tag, figure in established(audits[step]).items():
            judged[tag][step] = figure
    return dict(judged)


def _verdicts(metrics: Metrics) -> dict[str, bool]:
    """Whether the agent meets each goal, such as "unbeatable", whose metrics were recorded."""
    must_be_zero = {
        "safe_as_x": ["audit/exploitability_x"],
        "safe_as_o": ["audit/exploitability_o"],
        "unbeatable": [*EXPLOITABILITY],
        "no_losing_lines": [*LOSING_LINES],
    }
    verdicts = {
        goal: not any(metrics[tag] for tag in tags)
        for goal, tags in must_be_zero.items()
        if metrics.keys() >= set(tags)
    }
    # An agent's top-rated moves can all be right, and it can still lose by sampling other moves.
    if "audit/optimal" in metrics:
        verdicts["optimal"] = bool(metrics["audit/optimal"]) and not _falls_short(metrics)
    if "audit/mistakes" in metrics:
        verdicts["perfect"] = not metrics["audit/mistakes"] and not _falls_short(metrics)
    return verdicts


def _falls_short(metrics: Metrics) -> bool:
    """Whether the agent, sampling from its policy, may get a worse result than perfect play."""
    if metrics.get("audit/nash_conv"):
        return True
    # In a board game NashConv is not enough: it can be 0 where a likely win offsets a possible
    # loss. With chance or hidden cards, perfect play loses some games too.
    is_drawn = metrics.keys() >= set(LOSING_LINES) and not metrics.get("audit/game_value")
    return is_drawn and any(metrics.get(tag) for tag in EXPLOITABILITY)
