"""Each setting's difference from a baseline, seed by seed, and what can be said of it."""

from collections.abc import Sequence
from math import inf, nan
from statistics import fmean
from typing import NamedTuple

from smallwits.core.errors import UserError, one_of
from smallwits.evaluation.intervals import Estimate, mean_interval
from smallwits.reporting.milestones import is_cut_short
from smallwits.reporting.ranges import better_way
from smallwits.reporting.summary import ABSENT, Group, spelled

RISK = 0.05
"""The chance of any false claim in a report."""
FEWEST_SEEDS = 3


class Difference(NamedTuple):
    group: Group
    baseline: Group
    tag: str
    seeds: int
    estimate: Estimate
    """The setting's less the baseline's. The interval is NaN if the gaps have no spread."""
    is_clear: bool
    is_unanimous: bool
    """Whether every seed gave the same gap, and not 0."""

    @property
    def verdict(self) -> str:
        if self.seeds < FEWEST_SEEDS:
            return "too few seeds in common"
        cut = (is_cut_short(run.metrics, self.tag) for run in self.group.runs + self.baseline.runs)
        if not self.is_clear and not self.estimate.value and any(cut):
            return "not known: some runs ended too soon"
        if not self.is_clear and self.is_unanimous:
            return "too few seeds for the sign test"
        if not self.is_clear:
            return "no clear difference"
        way = 1 if self.estimate.value > 0 else -1
        if better := better_way(self.tag):
            return "better" if way == better else "worse"
        return "higher" if way > 0 else "lower"


def compare(groups: Sequence[Group], tags: Sequence[str], named: str | None) -> list[Difference]:
    """The risk is shared out among them, as Bonferroni did."""
    pairs = [(g, b, tag) for g, b in _pairs(groups, named) for tag in tags]
    gaps = [_gaps(*pair) for pair in pairs]
    risk = RISK / max(1, sum(len(found) >= FEWEST_SEEDS for found in gaps))
    return [
        Difference(*pair, len(found), *_judged(found, risk), len({*found}) == 1 and any(found))
        for pair, found in zip(pairs, gaps, strict=True)
    ]


def _pairs(groups: Sequence[Group], named: str | None) -> list[tuple[Group, Group]]:
    """With a baseline named by some of the keys, each setting meets the one that has its others."""
    if named is None:
        first = next((group for group in groups if group.label == "baseline"), groups[0])
        return [(group, first) for group in groups if group is not first]
    wanted = dict(word.partition("=")[::2] for word in named.split())
    baselines = [g for g in groups if wanted and wanted.items() <= g.runs[0].settings.items()]
    if not baselines:
        settings = one_of([repr(spelled(group.settings)) for group in groups[:5]])
        raise UserError(f"no setting has {named!r:.80}; name a baseline such as {settings}")
    if len(baselines) == len(groups) > 1:
        raise UserError(f"every setting has {named!r:.80}; name a baseline by a key that varies")
    if len(baselines) == 1:
        return [(group, baselines[0]) for group in groups if group is not baselines[0]]

    def agree(a: Group, b: Group) -> bool:
        others = ({a.settings[key], b.settings[key]} for key in a.settings if key not in wanted)
        return all(len(values - {ABSENT}) < 2 for values in others)

    return [(g, b) for g in groups if g not in baselines for b in baselines if agree(g, b)]


def _gaps(group: Group, baseline: Group, tag: str) -> list[float]:
    runs = [*group.runs, *baseline.runs]
    # Times are compared only as far as every run was followed, or a short failure would look quick.
    most = min((run.metrics[tag] for run in runs if is_cut_short(run.metrics, tag)), default=inf)
    ours, theirs = (
        {run.seed: min(run.metrics[tag], most) for run in side.runs if tag in run.metrics}
        for side in (group, baseline)
    )
    return [float(ours[seed] - theirs[seed]) for seed in ours if seed in theirs]


def _judged(gaps: list[float], risk: float) -> tuple[Estimate, bool]:
    """Student's test; or if all gaps are of one size, as for pass or fail, the exact sign test."""
    from scipy.stats import binomtest  # Slow to import.

    if len(gaps) >= FEWEST_SEEDS and len({abs(gap) for gap in gaps if gap}) > 1:
        estimate = mean_interval(gaps, 1 - risk)
        return estimate, estimate.low > 0 or estimate.high < 0
    rises = [gap > 0 for gap in gaps if gap]
    is_clear = bool(rises) and binomtest(sum(rises), len(rises)).pvalue <= risk
    return Estimate(fmean(gaps) if gaps else nan, nan, nan), is_clear
