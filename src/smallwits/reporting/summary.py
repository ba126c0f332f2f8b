"""Finds what varied, and takes the seeds of each setting together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, nan
from typing import NamedTuple

from smallwits.errors import UserError, unknown_key
from smallwits.evaluation.intervals import Estimate, mean_interval, wilson
from smallwits.reporting.collect import Finished
from smallwits.reporting.curves import MILESTONES

USUAL_METRICS = (
    "audit/unbeatable",
    "audit/mistakes",
    "audit/missed_wins",
    "cv/exact_match",
    "match/net",
    "match/win_rate",
)
KEYS_IN_A_LABEL = 2
ABSENT = "-"


class Figure(NamedTuple):
    estimate: Estimate
    runs: int
    """How many runs have it: one that never became unbeatable has no first time."""
    is_share: bool


@dataclass(frozen=True)
class Group:
    label: str
    settings: dict[str, str]
    runs: list[Finished]

    def figure(self, tag: str) -> Figure | None:
        values = [run.metrics[tag] for run in self.runs if tag in run.metrics]
        if not values:
            return None
        if isinstance(values[0], bool):
            return Figure(wilson(int(sum(values)), len(values)), len(values), is_share=True)
        return Figure(estimate(values), len(values), is_share=False)


def estimate(values: Sequence[float]) -> Estimate:
    """One run has no interval, and that of a count stops at 0."""
    if len(values) == 1:
        return Estimate(values[0], nan, nan)
    is_count = all(value >= 0 and value % 1 == 0 for value in values)
    return mean_interval(values).within(0 if is_count else -inf, inf)


def group_runs(runs: Sequence[Finished]) -> list[Group]:
    keys = _telling_keys(runs)
    members = defaultdict(list)
    for run in runs:
        members[_values(run, keys)].append(run)
    # With many keys, as in an ablation, a label names only what differs from the commonest value.
    usual = [Counter(column).most_common(1)[0][0] for column in zip(*members, strict=True)]

    def label(values: tuple[str, ...]) -> str:
        named = zip(keys, values, usual, strict=True)
        shown = [
            f"{k}={v}"
            for k, v, u in named
            if v != ABSENT and (v != u or len(keys) <= KEYS_IN_A_LABEL)
        ]
        return " ".join(shown) or ("baseline" if keys else "all runs")

    return [Group(label(v), dict(zip(keys, v, strict=True)), group) for v, group in members.items()]


def all_metrics(groups: Sequence[Group]) -> list[str]:
    return sorted({tag for group in groups for run in group.runs for tag in run.metrics})


def chosen_metrics(groups: Sequence[Group], asked: Sequence[str] | None) -> list[str]:
    known = all_metrics(groups)
    if asked == []:
        raise UserError("metrics=[] leaves nothing to report; name a figure, or leave it out")
    for tag in asked or ():
        # A milestone that no run reached is an answer, not a slip.
        if tag not in known and tag not in MILESTONES:
            raise unknown_key(tag, known)
    return list(asked or [tag for tag in USUAL_METRICS if tag in known] or known[:4])


def _values(run: Finished, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(run.settings.get(key, ABSENT) for key in keys)


def _telling_keys(runs: Sequence[Finished]) -> list[str]:
    """Keys that tell the runs apart. One that only follows from earlier ones is left out."""
    keys: list[str] = []
    distinct = 1
    for key in dict.fromkeys(key for run in runs for key in run.settings):
        if (now := len({_values(run, [*keys, key]) for run in runs})) > distinct:
            keys.append(key)
            distinct = now
    return keys
