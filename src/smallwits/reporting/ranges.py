"""The possible range of each metric, and whether higher or lower is better."""

import re
from collections.abc import Collection
from math import inf

RANGES = {
    r".*(stderr|loss|seconds|_per_game|leaked_rows)(_low|_high)?": (0, inf),
    r"(points|first|seconds|sampled)/.*": (0, inf),
    r"match/distinct_games": (1, inf),
    r".*_rate(_low|_high)?|audit/exploitability_.|(versus_random|positions|lapses)/.*": (0, 1),
    r".*/(exact_match|per_label|top_move_optimal)(_low|_high)?": (0, 1),
    r"audit/(optimal|varies)": (0, 1),
    r"audit/(nash_conv|regret_.)": (0, 2),
    r"audit/(value_error|fixed|newly_wrong)": (0, inf),
    r"audit/game_value": (-1, 1),
    r"(match|probe|network)/net.*": (-3, 3),
}
"""The least and greatest possible values, by a regular expression for the tag."""
BETTER = {
    r"(audit|reached|sampled)/(mistakes|missed_wins)": -1,
    r"audit/(nash_conv|value_error|newly_wrong|(losing_lines|exploitability|regret)_.)": -1,
    r"(first|seconds|lapses|positions)/.*|versus_random/loss_.|match/loss_rate|train/seconds": -1,
    r"audit/(optimal|unbeatable|perfect|safe_as_.|no_losing_lines)|ever/.*|versus_random/win_.": 1,
    r"(match|probe)/(net|win_rate)": 1,
    r".*/(exact_match|per_label|top_move_optimal)": 1,
}


def range_of(tag: str, others: Collection[str]) -> tuple[float, float] | None:
    """The metric's range, if known. The run's `others` metrics tell board games from cribbage."""
    is_extensive = not {"audit/losing_lines_x", "match/draw_rate", "match/skunk_rate"} & {*others}
    if is_extensive and re.fullmatch(
        "(match|probe)/net|audit/(game_value|nash_conv|regret_.)", tag
    ):
        return (-inf if tag.endswith(("net", "value")) else 0), inf  # Pay-offs may be of any size.
    if re.fullmatch("(match|probe)/net", tag) and "match/draw_rate" in others:
        # A draw rate means a board game, where a win is 1 point. A cribbage win is up to 3.
        return -1, 1
    return next((ends for pattern, ends in RANGES.items() if re.fullmatch(pattern, tag)), None)


def better_way(tag: str) -> int:
    """-1 if lower is better, +1 if higher is better, and 0 if neither is."""
    return next((way for pattern, way in BETTER.items() if re.fullmatch(pattern, tag)), 0)
