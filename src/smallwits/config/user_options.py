"""Lets an option in the user's own config folder win over a built-in one of the same name.

Hydra prefers ours, so each game or learner that we add would hide a user's own of that name.
"""

from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf


class UserOptions(FileConfigSource):
    """The options in a user's folder. It also blanks our presets for the names that it takes."""

    @staticmethod
    def scheme() -> str:
        return "options"

    def is_config(self, config_path: str) -> bool:
        in_a_group = "/" in config_path  # The commands' own files stay ours.
        return in_a_group and (super().is_config(config_path) or self._blanks(config_path))

    def load_config(self, config_path: str) -> ConfigResult:
        if super().is_config(config_path):
            return super().load_config(config_path)
        return ConfigResult(self.provider, self.path, OmegaConf.create(), {"package": "_global_"})

    def _blanks(self, config_path: str) -> bool:
        match config_path.removesuffix(".yaml").split("/"):
            case ["preset", groups, options]:
                named = zip(groups.split("_"), options.split("+"), strict=False)
                return any(
                    Path(self.path, group, f"{name}.yaml").is_file() for group, name in named
                )
        return False


class UserFoldersFirst(SearchPathPlugin):
    folders: Sequence[Path] = ()

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in self.folders:
            search_path.prepend("user", f"options://{folder}", SearchPathQuery(provider="main"))


@contextmanager
def user_options_first(arguments: Sequence[str]) -> Iterator[None]:
    """Around the start of Hydra with these arguments."""
    Plugins.instance().register(UserOptions)
    Plugins.instance().register(UserFoldersFirst)
    UserFoldersFirst.folders = [path.absolute() for path in _folders(arguments) if path.is_dir()]
    try:
        yield
    finally:
        UserFoldersFirst.folders = ()


def _folders(arguments: Sequence[str]) -> Iterator[Path]:
    flags = ArgumentParser(add_help=False, allow_abbrev=False)
    flags.add_argument("--config-dir", "-cd", nargs="?")
    if folder := flags.parse_known_args(arguments)[0].config_dir:
        yield Path(folder)
    for argument in arguments:
        if argument.startswith("hydra.searchpath="):
            paths = OverridesParser.create().parse_override(argument).value()
            for path in paths if isinstance(paths, list) else ():
                yield Path(str(path).removeprefix("file://"))
