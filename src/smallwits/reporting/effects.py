"""Main effects: what each factor of a full grid does, averaged over the other factors."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from smallwits.reporting.comparison import Contrast, Difference, tested
from smallwits.reporting.summary import Group


class Effect(NamedTuple):
    factor: str
    level: str
    first_level: str
    difference: Difference


def main_effects(groups: Sequence[Group], tags: Sequence[str]) -> list[Effect]:
    """Each level of each factor minus the factor's first level.

    There are none unless the settings form a full grid of two or more factors. With a setting
    missing, one factor's effect would be confounded with another's.
    """
    levels = {key: [*dict.fromkeys(g.settings[key] for g in groups)] for key in groups[0].settings}
    if len(levels) < 2 or len(groups) < prod(map(len, levels.values())):
        return []

    def having(factor: str, level: str) -> list[Group]:
        return [group for group in groups if group.settings[factor] == level]

    contrasts = {
        (factor, level, first, tag): Contrast(having(factor, level), having(factor, first), tag)
        for factor, (first, *others) in levels.items()
        for level in others
        for tag in tags
    }
    differences = zip(contrasts, tested([*contrasts.values()]), strict=True)
    return [Effect(factor, level, first, found) for (factor, level, first, _), found in differences]
