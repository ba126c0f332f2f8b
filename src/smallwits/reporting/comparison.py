"""Compares each setting with a baseline, paired by seed, and tests the difference."""

from collections.abc import Sequence
from math import copysign, inf, isnan, nan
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
"""The family-wise error rate: the chance that any verdict in one table is a false positive."""
FEWEST_SEEDS = 3


class Contrast(NamedTuple):
    """A metric's mean over some settings, minus its mean over as many others."""

    groups: Sequence[Group]
    baselines: Sequence[Group]
    tag: str

    @property
    def both_sides(self) -> list[Group]:
        return [*self.groups, *self.baselines]

    @property
    def is_exact(self) -> bool:
        """True if each setting is one agent's exact audit, so that there is no sampling error."""
        return all(group.is_one_audit(self.tag) for group in self.both_sides)

    @property
    def is_established(self) -> bool:
        return not any(group.unknown(self.tag) for group in self.both_sides)

    @property
    def time_limit(self) -> float:
        """For a time to a goal, the length of the shortest run that missed it. Else infinity."""
        metrics = (run.metrics for group in self.both_sides for run in group.runs)
        lengths = (own.get(self.tag) for own in metrics if is_cut_short(own, self.tag))
        return min((length for length in lengths if length is not None), default=inf)


class Difference(NamedTuple):
    contrast: Contrast
    gaps: list[float]
    """The contrast's value in each seed that all its settings have."""
    estimate: Estimate
    """The mean gap. The interval is NaN if there are too few seeds, or the sign test was used."""
    is_clear: bool

    @property
    def needs_more_seeds(self) -> bool:
        is_sampled = self.contrast.is_established and not self.contrast.is_exact
        return is_sampled and len(self.gaps) < FEWEST_SEEDS

    @property
    def is_by_sign_test(self) -> bool:
        return len(self.gaps) >= FEWEST_SEEDS and isnan(self.estimate.low)

    @property
    def verdict(self) -> str:
        if not self.contrast.is_established:
            return NOT_ESTABLISHED
        if self.contrast.is_exact:
            return "exact: one audit of each"
        if self.needs_more_seeds:
            return "too few seeds in common"
        if self.is_clear:
            way = 1 if self.estimate.value > 0 else -1
            if better := better_way(self.contrast.tag):
                return "better" if way == better else "worse"
            return "higher" if way > 0 else "lower"
        if not self.estimate.value and self.contrast.time_limit < inf:
            return "not known: some runs ended too soon"
        if self.estimate.value and len({*self.gaps}) == 1:
            return "too few seeds for the sign test"
        return "no clear difference"


def compare(groups: Sequence[Group], tags: Sequence[str], named: str | None) -> list[Difference]:
    """Compares each setting with its baseline on every metric."""
    return tested([Contrast([g], [b], tag) for g, b in _pairs(groups, named) for tag in tags])


def tested(contrasts: Sequence[Contrast]) -> list[Difference]:
    """Tests each contrast, paired by seed, with a Bonferroni correction for their number."""
    gaps = [_gaps(contrast) for contrast in contrasts]
    risk = RISK / max(1, sum(len(found) >= FEWEST_SEEDS for found in gaps))
    return [
        Difference(contrast, found, *_significance_test(found, risk))
        for contrast, found in zip(contrasts, gaps, strict=True)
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


def _gaps(contrast: Contrast) -> list[float]:
    if not contrast.is_established:
        return []  # Dropping the seeds whose value is unknown would bias the comparison.
    values = {group: group.values(contrast.tag) for group in contrast.both_sides}
    if contrast.is_exact:  # The seed plays no part, so the settings need none in common.
        values = {group: {0: max(own.values())} for group, own in values.items()}
    seeds = sorted(set.intersection(*map(set, values.values())))
    # Without this cap, a short run that missed the goal would look like a quick success.
    limit = contrast.time_limit

    def total(side: Sequence[Group], seed: int) -> float:
        return sum(min(values[group][seed], limit) for group in side)

    # Divide last, so that counts are still whole, and therefore exact, when they are subtracted.
    totals = [(total(contrast.groups, seed), total(contrast.baselines, seed)) for seed in seeds]
    return [gap / len(contrast.groups) for gap in _subtracted(totals)]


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
