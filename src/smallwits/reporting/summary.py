"""Groups runs that differ only in their seed, and summarises each metric over a group."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, nan
from statistics import fmean
from typing import NamedTuple

from smallwits.core.errors import UserError, unknown_key
from smallwits.evaluation.intervals import Estimate, wilson
from smallwits.reporting.collect import FinishedRun
from smallwits.reporting.milestones import MILESTONES, is_cut_short
from smallwits.reporting.ranges import range_of
from smallwits.reporting.spread import agree, mean_within

USUAL_METRICS = (
    "audit/unbeatable",
    "audit/mistakes",
    "audit/missed_wins",
    "positions/alone",
    "positions/search_600",
    "cv/exact_match",
    "match/net",
    "match/win_rate",
)
PICKING_GROUPS = ("experiment", "game", "model", "learner")
"""Config groups in which choosing an option also sets keys in other groups."""
KEYS_IN_A_LABEL = 2
ABSENT = "-"
AUDITED = "audit/", "reached/", "versus_random/", "positions/"
"""The prefixes of tags that come from an audit, and so do not depend on the seed of `evaluate`."""


class Summary(NamedTuple):
    estimate: Estimate
    runs: int
    """The number of runs summarised. Runs that only repeat the same audit count as one."""
    is_share: bool
    never: int = 0
    """For the time to a goal: how many runs never reached it. If any, the mean is a lower bound."""
    unknown: int = 0
    """How many runs have an unknown value, because their audit was inconclusive.

    A yes-or-no metric counts them as "no", and a mean omits them.
    """

    @property
    def is_established(self) -> bool:
        return self.unknown < self.runs


@dataclass(frozen=True, eq=False)
class Group:
    settings: dict[str, str]
    named: dict[str, str]
    """The settings that its label names: all but those that have their usual value."""
    runs: list[FinishedRun]

    @property
    def label(self) -> str:
        return spelled(self.named) or ("baseline" if self.settings else "all runs")

    def values(self, tag: str) -> dict[int, float]:
        """The metric's value by seed, for the runs in which it is known."""
        return {run.seed: v for run in self.runs if (v := run.metrics.get(tag)) is not None}

    def unknown(self, tag: str) -> int:
        """How many runs have an unknown value for this metric, as their audit was inconclusive."""
        return sum(run.metrics[tag] is None for run in self.runs if tag in run.metrics)

    def is_one_audit(self, tag: str) -> bool:
        """Whether the runs are evaluations that all repeat the same audit of the same agent."""
        if not tag.startswith(AUDITED) or not all(run.is_evaluation for run in self.runs):
            return False
        values = [*self.values(tag).values()]
        return bool(values) and agree(values) and not self.unknown(tag)

    def summary(self, tag: str) -> Summary | None:
        values, unknown = [*self.values(tag).values()], self.unknown(tag)
        if self.is_one_audit(tag):
            values = values[:1]
        runs = len(values) + unknown
        if not runs:
            return None
        is_share = any(isinstance(value, bool) for value in values)
        if not values:
            estimate = Estimate(nan, nan, nan)
        elif is_share and unknown:
            estimate = Estimate(sum(values) / runs, nan, nan)
        else:
            estimate = self.estimate(tag, values)
        never = sum(is_cut_short(run.metrics, tag) for run in self.runs)
        return Summary(estimate, runs, is_share, never, unknown)

    def estimate(self, tag: str, values: Sequence[float]) -> Estimate:
        """The mean and its 95% interval, clipped to the metric's range.

        One value has no interval.
        """
        if len(values) == 1:
            return Estimate(fmean(values), nan, nan)
        if isinstance(values[0], bool):
            return wilson(int(sum(values)), len(values))
        is_count = all(value >= 0 and value % 1 == 0 for value in values)
        known = range_of(tag, self.runs[0].metrics)
        least, most = known or (0 if is_count else -inf, inf)
        return mean_within(values, min(least, *values), max(most, *values))


def group_runs(runs: Sequence[FinishedRun]) -> list[Group]:
    keys = _identifying_keys(runs)
    members = defaultdict(list)
    for run in runs:
        members[_values(run, keys)].append(run)
    settings = [dict(zip(keys, values, strict=True)) for values in members]
    usual = baseline(settings)
    named = [{k: v for k, v in own.items() if v not in (usual.get(k), ABSENT)} for own in settings]
    return list(map(Group, settings, named, members.values()))


def baseline(settings: Sequence[dict[str, str]]) -> dict[str, str]:
    """The commonest value of each key, which labels then omit to stay short.

    It is empty if there are few enough keys to name them all.
    """
    if len(settings[0]) <= KEYS_IN_A_LABEL:
        return {}
    return {key: Counter(own[key] for own in settings).most_common(1)[0][0] for key in settings[0]}


def spelled(settings: dict[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in settings.items() if value != ABSENT)


def all_metrics(groups: Sequence[Group]) -> list[str]:
    return sorted({tag for group in groups for run in group.runs for tag in run.metrics})


def chosen_metrics(groups: Sequence[Group], asked: Sequence[str] | None) -> list[str]:
    known = all_metrics(groups)
    if asked == []:
        raise UserError("metrics=[] leaves nothing to report; name a metric, or leave it out")
    for tag in asked or ():
        # A metric such as first/unbeatable is valid even if no run has it: the table shows "none".
        if tag not in known and tag not in MILESTONES:
            raise unknown_key(tag, known)
    usual = list(USUAL_METRICS)
    is_extensive = "audit/nash_conv" in known and "audit/losing_lines_x" not in known
    if is_extensive or any(run.metrics.get("audit/game_value") for g in groups for run in g.runs):
        # Even perfect play can lose this game, so "unbeatable" would always be false.
        usual[:1] = "audit/optimal", "audit/nash_conv"
    return list(asked or [tag for tag in usual if tag in known] or known[:4])


def _values(run: FinishedRun, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(run.settings.get(key, ABSENT) for key in keys)


def _identifying_keys(runs: Sequence[FinishedRun]) -> list[str]:
    """The keys that identify a setting: those that vary, except any whose value is fully determined
    by the config options chosen.
    """
    keys: list[str] = []
    for key in varied_keys(runs):
        sources = [k for k in keys if k in (*PICKING_GROUPS, key.partition(".")[0])]
        if len({_values(run, [*sources, key]) for run in runs}) > len(
            {_values(run, sources) for run in runs}
        ):
            keys.append(key)
    return keys


def varied_keys(runs: Sequence[FinishedRun]) -> list[str]:
    every = dict.fromkeys(key for run in runs for key in run.settings)
    # List the config groups first, since the other values follow from them.
    picking = [key for key in PICKING_GROUPS if key in every]
    if any("learner" in run.typed for run in runs) and not any(
        "model" in run.typed for run in runs
    ):
        # The user chose the learner and it implied the model, so the model goes last.
        picking.sort(key="model".__eq__)
    ordered = dict.fromkeys([*picking, *every])
    return [key for key in ordered if len({_values(run, [key]) for run in runs}) > 1]
