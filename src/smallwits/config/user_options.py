"""Lets an option in the user's own config folder win over a built-in one of the same name.

Hydra prefers the built-in, so each game or learner that we add could hide one of the user's.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.utils import get_args_parser
from hydra.core.config_search_path import ConfigSearchPath, SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.plugins.search_path_plugin import SearchPathPlugin

from smallwits.config.option_files import OptionFiles


class UserOptions(FileConfigSource):
    """Reads only the subfolders of a user's config folder, so a train.yaml there is ignored."""

    @staticmethod
    def scheme() -> str:
        return "options"

    def is_config(self, config_path: str) -> bool:
        return "/" in config_path and super().is_config(config_path)


class UserFoldersFirst(SearchPathPlugin):
    folders: Sequence[Path] = ()

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        for folder in self.folders:
            search_path.prepend("user", f"options://{folder}", SearchPathQuery(provider="main"))


@contextmanager
def user_options_first(arguments: Sequence[str]) -> Iterator[None]:
    """Hydra, when started inside this block, looks first in the folders that `arguments` name."""
    Plugins.instance().register(UserOptions)
    Plugins.instance().register(UserFoldersFirst)
    UserFoldersFirst.folders = [path.absolute() for path in _folders(arguments) if path.is_dir()]
    try:
        OptionFiles(UserFoldersFirst.folders).check_replacements()
        yield
    finally:
        UserFoldersFirst.folders = ()


def current_option_files() -> OptionFiles:
    """The option files that the running Hydra sees. This works in a launcher's workers too."""
    sources = GlobalHydra.instance().config_loader().get_sources()
    return OptionFiles([Path(source.path) for source in sources if isinstance(source, UserOptions)])


def _folders(arguments: Sequence[str]) -> Iterator[Path]:
    if folder := get_args_parser().parse_known_args(arguments)[0].config_dir:
        yield Path(folder)
    for argument in arguments:
        if argument.lstrip("+").startswith("hydra.searchpath="):
            paths = OverridesParser.create().parse_override(argument).value()
            for path in paths if isinstance(paths, list) else ():
                yield Path(str(path).removeprefix("file://"))
