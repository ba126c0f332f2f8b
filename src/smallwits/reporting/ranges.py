"""The least and the most that each metric can be."""

import re
from collections.abc import Collection
from math import inf

RANGES = {
    r".*(stderr|loss|seconds|_per_game|leaked_rows)(_low|_high)?": (0, inf),
    r"(points|first)/.*": (0, inf),
    r".*_rate(_low|_high)?|audit/exploitability_.|(versus_random|positions|lapses)/.*": (0, 1),
    r".*/(exact_match|per_label|top_move_optimal)(_low|_high)?": (0, 1),
    r"audit/optimal": (0, 1),
    r"audit/(nash_conv|regret_.)": (0, 2),
    r"audit/game_value": (-1, 1),
    r"(match|probe|network)/net.*": (-3, 3),
}
"""By the pattern of its tag."""


def range_of(tag: str, others: Collection[str]) -> tuple[float, float] | None:
    """`others` are the run's other tags."""
    if tag == "match/net" and "match/draw_rate" in others:  # A board game is worth one point.
        return -1, 1
    return next((ends for pattern, ends in RANGES.items() if re.fullmatch(pattern, tag)), None)
