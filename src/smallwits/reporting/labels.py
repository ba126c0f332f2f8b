"""The user's own names for a report's settings and metrics."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from smallwits.config.run_config import as_typed
from smallwits.core.errors import UserError, one_of
from smallwits.reporting.summary import ABSENT, Group

NAMES_IN_AN_ERROR = 12


@dataclass(frozen=True)
class Labels:
    names: Mapping[str, str] = field(default_factory=dict)
    """Labels by what they replace: a metric, a key, a `key=value`, or a row such as `baseline`."""

    def of(self, name: str) -> str:
        return self.names.get(name, name)

    def settings(self, settings: Mapping[str, str]) -> str:
        real = [f"{key}={value}" for key, value in settings.items()]
        shown = [self.names.get(f"{k}={v}", f"{self.of(k)}={v}") for k, v in settings.items()]
        # A label may have spaces in it, so a space would not show where it ends.
        return " ".join(real) if shown == real else ", ".join(shown)

    def row(self, group: Group) -> str:
        return self.settings(group.named) if group.named else self.of(group.label)


def checked_labels(
    asked: Mapping[object, str], groups: Sequence[Group], tags: Sequence[str]
) -> Labels:
    """Refuses a label for anything that is not in the report."""
    known = _known_names(groups, tags)
    names = {}
    for key, label in asked.items():
        name = key if isinstance(key, str) else as_typed(key)
        if name not in known:
            nearest = get_close_matches(name, known, n=NAMES_IN_AN_ERROR, cutoff=0)
            raise UserError(
                f"in labels, {name!r:.80} does not name one metric, key or setting of this report;"
                f" the nearest names are {one_of(map(_as_dict_key, nearest))}"
            )
        names[known[name]] = label
    return Labels(names)


def _known_names(groups: Sequence[Group], tags: Sequence[str]) -> dict[str, str]:
    """Maps each name that can be labelled to its full form, as `sgd` to `optimizer=sgd`."""
    pairs = {(k, v) for group in groups for k, v in group.settings.items() if v != ABSENT}
    keys_with = Counter(value for _, value in pairs)
    short = {value: f"{key}={value}" for key, value in pairs if keys_with[value] == 1}
    unnamed_rows = (group.label for group in groups if not group.named)
    full = [*tags, *groups[0].settings, *(f"{k}={v}" for k, v in pairs), *unnamed_rows]
    return short | {name: name for name in full}


def _as_dict_key(name: str) -> str:
    """The name as it must be typed in a Hydra override, where a key cannot be quoted."""
    return re.sub(r"[=:,()\[\]{}\\]", r"\\\g<0>", name)
