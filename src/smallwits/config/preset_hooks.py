"""Connects the presets to the defaults list of conf/train.yaml.

Presets (conf/presets.yaml) apply while Hydra composes the config, so `--cfg job` shows them.
"""

from urllib.parse import parse_qsl, urlencode

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.core.plugins import Plugins
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import DictConfig, OmegaConf

from smallwits.config.presets import Choices, Presets
from smallwits.config.run_config import CHOSEN_GROUPS, GROUPS
from smallwits.config.user_options import current_option_files

PREFIX = "presets?"
"""The config named `presets?game=hex&learner=td` holds the presets' values for those choices."""


def register_presets() -> None:
    OmegaConf.register_new_resolver("paired", _paired, replace=True)
    OmegaConf.register_new_resolver("preset_values", _preset_values, replace=True)
    Plugins.instance().register(PresetValues)
    Plugins.instance().register(PresetValuesOnPath)


def _paired(group: str, *, _root_: DictConfig) -> str:
    return _choices(_root_)[group]


def _preset_values(*, _root_: DictConfig) -> str:
    return PREFIX + urlencode(_choices(_root_))


def _choices(known: DictConfig) -> Choices:
    """Each group's option: the one in `known` (Hydra's choices so far), or else the presets'."""
    named = {group: known[group] for group in CHOSEN_GROUPS if known.get(group)}
    return Presets(current_option_files()).complete(named)


class PresetValues(ConfigSource):
    """A Hydra config source that gives the presets' values for a name like `presets?game=hex`."""

    @staticmethod
    def scheme() -> str:
        return "presets"

    def load_config(self, config_path: str) -> ConfigResult:
        choices, values = dict(parse_qsl(config_path.removeprefix(PREFIX))), OmegaConf.create()
        for key, (value, _) in Presets(current_option_files()).settings(choices).items():
            if key not in GROUPS:
                OmegaConf.update(values, key, value)
        return ConfigResult(self.provider, self.path, values, {"package": "_global_"})

    def is_config(self, config_path: str) -> bool:
        return config_path.startswith(PREFIX)

    def is_group(self, config_path: str) -> bool:
        return False

    def available(self) -> bool:
        return True

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        return []


class PresetValuesOnPath(SearchPathPlugin):
    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        search_path.append("smallwits", "presets://")
