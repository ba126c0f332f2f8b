"""Compares each setting with a baseline, paired by seed, and tests the difference."""

from collections.abc import Sequence
from math import copysign, inf, nan
from statistics import fmean
from typing import NamedTuple

from smallwits.core.errors import UserError, one_of
from smallwits.evaluation.intervals import Estimate, mean_interval
from smallwits.reporting.milestones import is_cut_short
from smallwits.reporting.ranges import better_way
from smallwits.reporting.spread import rounding_error
from smallwits.reporting.summary import ABSENT, Group, spelled
from smallwits.reporting.verdicts import NOT_ESTABLISHED

RISK = 0.05
"""The family-wise error rate: the chance that any verdict in a report is a false positive."""
FEWEST_SEEDS = 3


class Difference(NamedTuple):
    group: Group
    baseline: Group
    tag: str
    seeds: int
    estimate: Estimate
    """The mean of setting minus baseline. The interval is NaN if the differences do not vary."""
    is_clear: bool
    is_unanimous: bool
    """True if every seed gave the same non-zero difference."""

    @property
    def is_exact(self) -> bool:
        """True if each side is one agent's exact audit, so that there is no sampling error."""
        return self.group.is_one_audit(self.tag) and self.baseline.is_one_audit(self.tag)

    @property
    def is_established(self) -> bool:
        return not (self.group.unknown(self.tag) or self.baseline.unknown(self.tag))

    @property
    def needs_more_seeds(self) -> bool:
        return self.seeds < FEWEST_SEEDS and self.is_established and not self.is_exact

    @property
    def verdict(self) -> str:
        if not self.is_established:
            return NOT_ESTABLISHED
        if self.is_exact:
            return "exact: one audit of each"
        if self.needs_more_seeds:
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
    """Compares each setting with its baseline on every metric, with a Bonferroni correction."""
    pairs = [(g, b, tag) for g, b in _pairs(groups, named) for tag in tags]
    gaps = [_differences(*pair) for pair in pairs]
    risk = RISK / max(1, sum(len(found) >= FEWEST_SEEDS for found in gaps))
    return [
        Difference(
            *pair, len(found), *_significance_test(found, risk), len({*found}) == 1 and any(found)
        )
        for pair, found in zip(pairs, gaps, strict=True)
    ]


def _pairs(groups: Sequence[Group], named: str | None) -> list[tuple[Group, Group]]:
    """Pairs each setting with its baseline.

    If `named` matches several settings, each other setting is paired with the match that has the
    same values for the remaining keys.
    """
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


def _differences(group: Group, baseline: Group, tag: str) -> list[float]:
    if group.unknown(tag) or baseline.unknown(tag):
        return []  # Dropping the seeds whose value is unknown would bias the comparison.
    ours, theirs = group.values(tag), baseline.values(tag)
    if group.is_one_audit(tag) and baseline.is_one_audit(tag):
        return _subtracted([(max(ours.values()), max(theirs.values()))])
    # Cap all times at the length of the shortest run that missed the goal. Otherwise a short run
    # that failed would look like a quick success.
    runs = [*group.runs, *baseline.runs]
    lengths = (run.metrics.get(tag) for run in runs if is_cut_short(run.metrics, tag))
    most = min((length for length in lengths if length is not None), default=inf)
    return _subtracted(
        [(min(ours[seed], most), min(theirs[seed], most)) for seed in ours if seed in theirs]
    )


def _subtracted(pairs: Sequence[tuple[float, float]]) -> list[float]:
    """The difference of each pair, with floating-point noise removed.

    Differences whose sizes are equal up to rounding are given one size, and those near 0 become 0.
    """
    error = rounding_error([value for pair in pairs for value in pair])
    gaps = [float(ours - theirs) for ours, theirs in pairs]
    size = 0.0
    for index in sorted(range(len(gaps)), key=lambda index: abs(gaps[index])):
        if abs(gaps[index]) - size > error:
            size = abs(gaps[index])
        gaps[index] = copysign(size, gaps[index]) if size else 0.0
    return gaps


def _significance_test(gaps: list[float], risk: float) -> tuple[Estimate, bool]:
    """Returns the mean difference and whether it is significant.

    It uses the paired t-test, or the exact sign test if all non-zero differences have one size, as
    they do for a yes-or-no metric.
    """
    from scipy.stats import binomtest  # Imported here because it is slow to import.

    if len(gaps) >= FEWEST_SEEDS and len({abs(gap) for gap in gaps if gap}) > 1:
        estimate = mean_interval(gaps, 1 - risk)
        return estimate, estimate.low > 0 or estimate.high < 0
    rises = [gap > 0 for gap in gaps if gap]
    is_clear = bool(rises) and binomtest(sum(rises), len(rises)).pvalue <= risk
    return Estimate(fmean(gaps) if gaps else nan, nan, nan), is_clear
