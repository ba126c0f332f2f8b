"""Writes a mean or a difference as the text of one cell of a table."""

from math import ceil, isnan, log10

from smallwits.evaluation.intervals import Estimate
from smallwits.reporting.comparison import Difference
from smallwits.reporting.summary import Group
from smallwits.reporting.verdicts import NOT_ESTABLISHED


def mean_cell(group: Group, tag: str) -> str:
    summary = group.summary(tag)
    if summary is None:
        return "none"
    if not summary.is_established:
        return NOT_ESTABLISHED
    if summary.never == summary.runs:
        return "never"
    mean, low, high = summary.estimate
    counted = len(group.values(tag))
    if summary.is_share and summary.runs > 1:
        interval = "" if isnan(low) else f" ({low:.0%} to {high:.0%})"
        text = f"{round(mean * summary.runs)} of {summary.runs}{interval}"
    else:
        text = ("yes" if mean else "no") if summary.is_share else figures(summary.estimate)
        if counted < len(group.runs):
            text += f" in {counted}"
        elif summary.runs > 1 and isnan(low):
            text += f" in all {counted}"
    if summary.never:
        text = f"over {text}; {summary.never} never"
    return f"{text}; {summary.unknown} {NOT_ESTABLISHED}" if summary.unknown else text


def difference_cell(difference: Difference) -> str:
    mean, low, _ = difference.estimate
    if isnan(mean) or not isnan(low):
        return figures(difference.estimate, "+")
    # Zeros at the end serve only to match an interval's digits. Alone, -1.600 looks like thousands.
    text = figures(difference.estimate, "+") if mean else "0"
    if "." in text and "e" not in text:
        text = text.rstrip("0").rstrip(".")
    if not difference.is_by_sign_test:
        return text
    differing = sum(gap != 0 for gap in difference.gaps)
    verb = "differs" if differing == 1 else "differ"
    return f"{text} ({differing} of {len(difference.gaps)} seeds {verb})"


def figures(estimate: Estimate, sign: str = "") -> str:
    mean, low, high = estimate
    if isnan(mean):
        return "none"
    size = max(abs(value) for value in estimate if not isnan(value))
    spec = ",.0f" if size >= 100 else ".1f" if size >= 2 else ".3f" if size >= 0.01 else ".2g"
    if low < high and format(low, spec) == format(high, spec):
        spec = f",.{ceil(-log10(high - low))}f"
    interval = "" if isnan(low) else f" ({low:{sign}{spec}} to {high:{sign}{spec}})"
    return f"{mean:{sign}{spec}}{interval}"
