"""Runs Hydra, and hands on each config that it composes as a `Job` of plain values."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from hydra.version import VersionBase
from omegaconf import DictConfig, OmegaConf

from smallwits.config.hydra_errors import ONLY_PRESETS, one_line_errors
from smallwits.config.option_files import CONF, OptionFiles
from smallwits.config.overrides import key_of, quoted, with_resolved_output
from smallwits.config.preset_hooks import register_presets
from smallwits.config.sweeps import storage_errors, sweep_job, with_tuning_defaults
from smallwits.config.user_options import current_option_files, user_options_first
from smallwits.core.errors import UserError, error_line


@dataclass(frozen=True)
class Job:
    """One composed config: a whole command, or one job of a sweep."""

    values: dict[str, Any]
    choices: dict[str, str]
    """The option picked in each config group."""
    typed: list[str]
    """The keys that the user gave as overrides."""
    folder: Path
    """Where the job's output goes."""
    option_files: OptionFiles
    in_sweep: bool

    @classmethod
    def of(cls, config: DictConfig, hydra_config: Any, folder: Path) -> "Job":
        values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        choices, overrides = hydra_config.runtime.choices, hydra_config.overrides
        return cls(
            values=values,
            choices={group: option for group, option in choices.items() if option},
            typed=[key_of(override) for override in (*overrides.task, *overrides.hydra)],
            folder=folder,
            option_files=current_option_files(),
            in_sweep=hydra_config.mode is RunMode.MULTIRUN,
        )


def launch(command: str, arguments: Sequence[str], run: Callable[[Job], object]) -> None:
    """Composes conf/COMMAND.yaml with the arguments, and calls `run` once, or once for each job."""
    launcher = os.getpid()

    def task(config: DictConfig) -> object:
        hydra_config = HydraConfig.get()
        folder = Path(hydra_config.runtime.output_dir)
        # A relative path that the user typed must keep its meaning, even with hydra.job.chdir.
        os.chdir(hydra_config.runtime.cwd)
        if hydra_config.mode is RunMode.MULTIRUN:
            with sweep_job(folder, hydra_config.overrides.task, launcher):
                return _run_one(run, config, folder)
        try:
            return _run_one(run, config, folder)
        except UserError as error:
            sys.exit(error_line(error))  # Hydra would add a line of its own to an exception.

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors instead of printing them.
    sys.argv[1:] = quoted(with_resolved_output(with_tuning_defaults(arguments)))
    register_presets()
    with one_line_errors(arguments), user_options_first(arguments), storage_errors():
        hydra.main(str(CONF), command, version_base="1.3")(task)()


def _run_one(run: Callable[[Job], object], config: DictConfig, folder: Path) -> object:
    try:
        with one_line_errors():
            job = Job.of(config, HydraConfig.get(), folder)
            name = f"game={job.choices.get('game')}"
            if name in ONLY_PRESETS and not job.values["game"]:
                raise UserError(
                    f"{name} is no game, only presets for one of your own to extend; choose"
                    " one such as game=kuhn or game=pig"
                )
            return run(job)
    finally:
        if folder != Path.cwd():
            with suppress(OSError):  # Hydra made the folder. This removes it only if it is empty.
                folder.rmdir()


def compose(command: str, overrides: Sequence[str]) -> Job:
    """Composes conf/COMMAND.yaml with the overrides, for the Python API."""
    register_presets()
    with one_line_errors(overrides), user_options_first(overrides), _own_hydra():
        config = hydra.compose(command, quoted(overrides), return_hydra_config=True)
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        return Job.of(own, config.hydra, Path(config.hydra.run.dir))


def empty_option(group: str) -> str:
    """Registers an empty option in `group`, to select when the caller passes a game object."""
    ConfigStore.instance().store("ready_made", {}, group)
    return "ready_made"


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Initializes Hydra on conf/, and afterwards restores the global state of any calling app."""
    callers, callers_version = GlobalHydra.instance().hydra, VersionBase.instance().getbase()
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
            yield
    finally:
        GlobalHydra.instance().hydra, VersionBase.instance().version_base = callers, callers_version
