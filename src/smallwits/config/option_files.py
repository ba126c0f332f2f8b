"""Reads the option files of the config groups, such as conf/learner/td.yaml, without composing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf

from smallwits.core.errors import UserError

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
"""The built-in configs: inside the package once it is installed, and beside src/ in a checkout."""


@dataclass(frozen=True)
class Option:
    """An option's file, together with the files that it extends through `defaults`."""

    settings: dict[str, Any]
    """Its values by dotted key, such as `learner.discount`."""
    users_keys: frozenset[str]
    """The keys that a user's own file sets."""
    built_in_names: frozenset[str]
    """The built-in options whose presets it gets."""


@dataclass(frozen=True)
class OptionFiles:
    user_folders: Sequence[Path]
    """The user's config folders. Their files hide built-in ones, and an earlier folder wins."""

    def names(self, group: str) -> list[str]:
        folders = (*self.user_folders, CONF)
        return sorted({file.stem for folder in folders for file in folder.glob(f"{group}/*.yaml")})

    def option(self, group: str, name: str, extending: tuple[Path, ...] = ()) -> Option:
        """Reads GROUP/NAME.yaml. With no such file, as for a game object, the result is empty."""
        for folder in (*self.user_folders, CONF):
            if (path := folder / group / f"{name.removesuffix('.yaml')}.yaml").is_file():
                if path in extending:
                    raise UserError(f"{path} extends itself; give your file a name of its own")
                return self._read(path, group, folder == CONF, extending)
        return Option({}, frozenset(), frozenset())

    def check_replacements(self) -> None:
        """Refuses a file that replaces a built-in option and extends it. Hydra would loop on it."""
        for path in (path for folder in self.user_folders for path in folder.glob("*/*.yaml")):
            if (CONF / path.parent.name / path.name).is_file():
                self.option(path.parent.name, path.stem)

    def _read(
        self, path: Path, group: str, is_built_in: bool, extending: tuple[Path, ...]
    ) -> Option:
        content = _parsed(text := _text_of(path), path)
        if not (isinstance(content, dict) and isinstance(content.get("defaults", []), list)):
            raise UserError(f"{path} must have lines such as `key: value` or `defaults: [NAME]`")
        content = dict(content)
        extended = [entry for entry in content.pop("defaults", []) if isinstance(entry, str)]
        parents = [
            self.option(group, _option_name(entry), (*extending, path)) for entry in extended
        ]
        own = dotted(content if "@package _global_" in text else {group: content})
        settings = {key: value for parent in parents for key, value in parent.settings.items()}
        if is_built_in:
            # It has its own presets, and those of a parent that is only a name, such as `hidden`.
            kinds = (parent.built_in_names for parent in parents if not parent.settings)
            return Option(settings | own, frozenset(), frozenset([path.stem]).union(*kinds))
        names = frozenset().union(*(parent.built_in_names for parent in parents))
        users_keys = frozenset(own).union(*(parent.users_keys for parent in parents))
        return Option(settings | own, users_keys, names)


def dotted(values: dict[str, Any]) -> dict[str, Any]:
    """Turns {"learner": {"discount": 1}} into {"learner.discount": 1}."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{name}": setting for name, setting in value.items()}
        else:
            flat[str(key)] = value
    return flat


def read_yaml(path: Path) -> Any:
    """Parses as Hydra does, which reads 1e-3 as a number. Callers must not change the result."""
    return _parsed(_text_of(path), path)


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _parsed(text: str, path: Path) -> Any:
    try:
        return _parse(text)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise UserError(f"{path} is not valid YAML: {reason}") from None


@lru_cache(maxsize=256)
def _parse(text: str) -> Any:
    is_scalar = isinstance(yaml.compose(text, yaml.SafeLoader), yaml.ScalarNode)
    return text if is_scalar else OmegaConf.to_container(OmegaConf.create(text))


def _option_name(entry: str) -> str:
    """The option's name in an entry of a defaults list: `/learner/td@_here_` gives `td`."""
    return entry.partition("@")[0].rpartition("/")[2]
