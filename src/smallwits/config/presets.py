"""Reads conf/presets.yaml: the defaults that a choice, such as game=hex, sets for other keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from smallwits.config.option_files import CONF, Option, OptionFiles, dotted, read_yaml
from smallwits.config.run_config import CHOSEN_GROUPS, GROUPS, KEYS, RunConfig
from smallwits.core.errors import UserError, one_of, unknown_key

TABLE = "presets.yaml"
DEFAULT_ROW = "default"
UNREAD_FOLDERS = "preset", "tuned", "usual", "optimizer/rate"
"""Files in these would be silently ignored, so they are refused. CHANGELOG.md says why."""
Choices: TypeAlias = Mapping[str, str]
"""The option chosen in each group, such as {"learner": "td"}."""


@dataclass(frozen=True)
class Preset:
    """One row of presets.yaml, such as `learner=sarsa: {games: 500000}`."""

    condition: dict[str, list[str]]
    """The row applies when each of these groups has one of the options listed for it."""
    settings: dict[str, Any]
    """What the row sets, such as {"model": "mlp", "optimizer.lr": 0.003}."""
    is_built_in: bool

    def applies(self, choices: Choices, options: Mapping[str, Option]) -> bool:
        """Whether the chosen options, or built-in ones that they extend, meet the row's condition.

        A built-in row does not match a user's option that merely has a built-in's name.
        """
        for group, listed in self.condition.items():
            if group not in choices:
                return False
            is_named = not self.is_built_in and choices[group] in listed
            if not is_named and options[group].built_in_names.isdisjoint(listed):
                return False
        return True

    def name(self, choices: Choices) -> str:
        matched = " ".join(f"{group}={choices[group]}" for group in self.condition)
        return f"preset for {matched or 'every run'}"


class Presets:
    """The rows of the built-in presets.yaml, followed by those in the user's config folders."""

    def __init__(self, files: OptionFiles) -> None:
        self.files = files
        folders = CONF, *reversed(files.user_folders)
        self.rows = [row for folder in folders for row in _read_table(folder, files)]

    def complete(self, named: Choices) -> Choices:
        """Adds an option for each group that was not named. A choice may decide the later ones."""
        choices = dict(named)
        for group in GROUPS:
            if group not in choices:
                rows = [row for row in self._rows_for(choices) if group in row.settings]
                if rows:
                    choices[group] = rows[-1].settings[group]
        for group, (option, row) in self.settings(choices).items():
            if group in GROUPS and not (
                row.is_built_in or group in named or choices[group] == option
            ):
                raise UserError(
                    f"your {row.name(choices)} sets {group}={option}, but the {group} is picked"
                    f" before that is known; add {group}={option} to the command"
                )
        return choices

    def settings(self, choices: Choices) -> dict[str, tuple[Any, Preset]]:
        """Maps each key that the presets set to its value and the row that set it."""
        options = self._options(choices).values()
        known = {key for option in options for key in option.settings}
        users_keys = {key for option in options for key in option.users_keys}
        found = {}
        for row in self._rows_for(choices):
            for key, value in row.settings.items():
                # A built-in row skips keys that a user's file sets or the chosen option lacks.
                is_unknown = "." in key and key not in known
                if not (row.is_built_in and (key in users_keys or is_unknown)):
                    found[key] = value, row
        return found

    def origins(self, config: RunConfig, choices: Choices) -> dict[str, str]:
        """Maps each key whose value came from a preset to that preset's name."""
        values = config.flat()
        return {
            key: row.name(choices)
            for key, (value, row) in self.settings(choices).items()
            if key in values and values[key] == value and key not in config.typed
            if row.condition or not row.is_built_in
        }

    def _rows_for(self, choices: Choices) -> list[Preset]:
        options = self._options(choices)
        return [row for row in self.rows if row.applies(choices, options)]

    def _options(self, choices: Choices) -> dict[str, Option]:
        return {group: self.files.option(group, name) for group, name in choices.items()}


def _read_table(folder: Path, files: OptionFiles) -> Iterator[Preset]:
    path = folder / TABLE
    for unread in UNREAD_FOLDERS:
        if any(folder.glob(f"{unread}/**/*.yaml")):
            raise UserError(f"{folder / unread} is not read; write its presets as rows of {path}")
    if (misnamed := path.with_suffix(".yml")).is_file():
        raise UserError(f"{misnamed} is not read; name it {TABLE}")
    rows = read_yaml(path) if path.is_file() else {}
    if not (isinstance(rows, dict) and all(isinstance(row, dict) for row in rows.values())):
        raise UserError(f"{path} must have rows such as `learner=td: {{games: 5000}}`")
    for condition, settings in rows.items():
        row = Preset(_read_condition(str(condition), path), dotted(settings), folder == CONF)
        if not row.is_built_in:
            _check_row(row, files, path)
        yield row


def _read_condition(text: str, path: Path) -> dict[str, list[str]]:
    condition = {}
    for choice in [] if text == DEFAULT_ROW else text.replace(", ", ",").split():
        group, _, names = choice.partition("=")
        if group not in CHOSEN_GROUPS or not names:
            raise UserError(
                f"{path}: cannot read `{choice}`; write GROUP=OPTION,"
                f" where GROUP is {one_of(CHOSEN_GROUPS)}"
            )
        condition[group] = names.split(",")
    return condition


def _check_row(row: Preset, files: OptionFiles, path: Path) -> None:
    """Refuses a row that would be ignored: one with a mistyped name, or that picks the game."""
    for key in row.settings:
        if key.partition(".")[0] not in (known := [*KEYS, "experiment"]):
            raise UserError(f"{path}: {unknown_key(key.partition('.')[0], known)}")
    picked = {group: [row.settings[group]] for group in CHOSEN_GROUPS if group in row.settings}
    for group in {"game", "experiment"} & picked.keys():
        raise UserError(f"{path}: a preset cannot pick the {group}; name it in the command")
    for group, names in (*row.condition.items(), *picked.items()):
        for name in names:
            if name not in (known := files.names(group)):
                raise UserError(f"{path}: there is no {group}={name}; choose {one_of(known)}")
