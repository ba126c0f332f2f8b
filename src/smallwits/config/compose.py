"""Runs Hydra, and hands each job on as plain values."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import (
    ConfigCompositionException,
    HydraException,
    MissingConfigException,
    OverrideParseException,
)
from hydra.types import RunMode
from hydra.version import VersionBase
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from smallwits import compat
from smallwits.config.overrides import key_of, quoted
from smallwits.config.sweep_plan import one_sweep_per_folder
from smallwits.config.sweeps import (
    quick_validation,
    storage_errors,
    sweep_job,
    with_tuning_defaults,
)
from smallwits.config.user_options import UserOptions, user_options_first
from smallwits.core.errors import UserError, error_line, one_of, unknown_key

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"
PLUG_INS = {"hydra/launcher": ("joblib", "submitit"), "hydra/sweeper": ("optuna",)}
FOLDERS = ("file", UserOptions.scheme())


@dataclass(frozen=True)
class Job:
    """One composed config."""

    values: dict[str, Any]
    choices: dict[str, str]
    """The option picked in each config group."""
    typed: list[str]
    """The keys that the user gave."""
    overrides: list[str]
    """Those of the job itself, as typed."""
    folder: Path
    search_path: list[Path]
    in_sweep: bool

    @classmethod
    def of(cls, config: DictConfig, hydra_config: Any, folder: str) -> "Job":
        values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        runtime, overrides = hydra_config.runtime, hydra_config.overrides
        return cls(
            values=values,
            choices={group: option for group, option in runtime.choices.items() if option},
            typed=[
                key
                for override in (*overrides.task, *overrides.hydra)
                for key in compat.spellings(key_of(override))
            ],
            overrides=list(overrides.task),
            folder=Path(folder),
            in_sweep=hydra_config.mode is RunMode.MULTIRUN,
            search_path=[Path(s.path) for s in runtime.config_sources if s.schema in FOLDERS],
        )

    def options(self, group: str, only: str = "*") -> dict[str, dict[str, Any]]:
        """Each option of a config group, and the part that it describes."""
        folders = reversed(self.search_path)  # The first to have an option wins.
        files = {file.stem: file for path in folders for file in path.glob(f"{group}/{only}.yaml")}
        contents: dict[str, Any] = {
            name: OmegaConf.to_container(OmegaConf.load(files[name])) for name in sorted(files)
        }
        return {name: content.get(group, content) for name, content in contents.items()}


def launch(command: str, arguments: Sequence[str], run: Callable[[Job], object]) -> None:
    """Calls `run` for one job, or for each of a sweep."""
    launcher = os.getpid()

    def task(config: DictConfig) -> object:
        hydra_config = HydraConfig.get()
        folder = Path(hydra_config.runtime.output_dir)
        # Typed paths start where the command did, whatever hydra.job.chdir says.
        os.chdir(hydra_config.runtime.cwd)
        if hydra_config.mode is RunMode.MULTIRUN:
            with sweep_job(folder, hydra_config.overrides.task, launcher):
                return _run(run, config, folder)
        try:
            return _run(run, config, folder)
        except UserError as error:
            sys.exit(error_line(error))  # Hydra would add a line of its own to an exception.

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors instead of printing them.
    sys.argv[1:] = quoted(compat.translated(with_tuning_defaults(arguments)))
    with (
        _one_line_errors(arguments),
        user_options_first(arguments),
        quick_validation(),
        one_sweep_per_folder(),
        storage_errors(),
    ):
        hydra.main(str(CONF), command, version_base="1.3")(task)()


def _run(run: Callable[[Job], object], config: DictConfig, folder: Path) -> object:
    try:
        with _one_line_errors():
            return run(Job.of(config, HydraConfig.get(), str(folder)))
    finally:
        if folder != Path.cwd():
            with suppress(OSError):  # Hydra made the folder. If nothing came of it, it goes.
                folder.rmdir()


def compose(command: str, overrides: Sequence[str]) -> Job:
    """One job, for a caller in Python."""
    with _one_line_errors(overrides), user_options_first(overrides), _own_hydra():
        config = hydra.compose(
            command, quoted(compat.translated(overrides)), return_hydra_config=True
        )
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        return Job.of(own, config.hydra, config.hydra.run.dir)


def empty_option(group: str) -> str:
    """The name of an option that sets nothing, for a part that the caller has ready-made."""
    ConfigStore.instance().store("ready_made", {}, group)
    return "ready_made"


@contextmanager
def _own_hydra() -> Iterator[None]:
    """Hydra's state is global, and the caller may be a Hydra app too."""
    theirs, their_version = GlobalHydra.instance().hydra, VersionBase.instance().getbase()
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
            yield
    finally:
        GlobalHydra.instance().hydra, VersionBase.instance().version_base = theirs, their_version


@contextmanager
def _one_line_errors(arguments: Sequence[str] = ()) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise _explain(error, {*map(key_of, arguments)}) from None
    except ValueError as error:
        if str(error).startswith("No trials are completed"):
            raise UserError("every trial failed; see why above") from None
        if not str(error).startswith("Config group override must be"):
            raise
        raise _not_an_option(arguments) from None
    except BrokenPipeError:  # As after `| head`. Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        raise UserError(
            f"cannot use {error.filename or 'a file'}: {error.strerror or error}"
        ) from error


def _not_an_option(arguments: Sequence[str]) -> UserError:
    """Hydra reads `null` or a number as a value, which a group cannot take."""
    for group, _, typed in (argument.partition("=") for argument in arguments):
        options = sorted(file.stem for file in CONF.glob("*/*.yaml") if file.parent.name == group)
        if options and not set(typed.split(",")) <= set(options):
            return UserError(f"{group}={typed} is not an option; choose {one_of(options)}")
    return UserError("a config group takes the name of an option; see --help")


def _explain(error: Exception, typed: set[str]) -> UserError:
    message, cause = str(error), error.__cause__
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        if (extra := option.partition("_")[0]) in PLUG_INS.get(group, ()):
            return UserError(f"{group}={option} is an extra; install it: pip install '.[{extra}]'")
        return UserError(f"{group}={option} is not known; choose {one_of(error.options)}")
    if isinstance(error, OverrideParseException):
        fix = "write key=value, or key=\"'any text'\"; --help lists the keys"
        return UserError(f"cannot read {error.override!r}; {fix}")
    if sweep := re.match(r"Ambiguous value for argument '(.*)'", message):
        return UserError(
            f"{sweep[1]} gives several values; add -m to sweep, or write [a,b] for a list"
        )
    if isinstance(cause, OmegaConfBaseException) and message.startswith("Could not override"):
        key = message.split("'")[1]
        if "resume" in typed and "." in key:  # The key may be a real one of the stored run's parts.
            return UserError(f"a resume cannot change {key}; leave that out, or start a new run")
        if key.startswith("game.") and "game" not in cause.parent_node and cause.full_key == "game":
            return UserError(f"{key} needs its game; add game=NAME, or for a run leave it out")
        if key == "game.large":
            return UserError("game.large is no setting; write large = True in your game's class")
        name, root = key.rpartition(".")[2], cause.parent_node._get_root()
        for group, part in root.items_ex(resolve=False):
            if isinstance(part, DictConfig) and group != "hydra" and name in part.keys():  # noqa: SIM118
                return UserError(f"unknown key {key}; did you mean {group}.{name}?")
        beside = [str(key) for key in cause.parent_node if key not in ("hydra", "_target_")]
        unknown = unknown_key(str(cause.full_key), beside)
        if key.startswith("model.") and typed & {"learner", "model"} == {"learner"}:
            return UserError(f"{unknown}, or name the learner's model too, with model=NAME")
        return unknown
    if isinstance(error, ConfigCompositionException) and "interpolation '${game}" in message:
        return UserError("a run needs a game, a model and a learner; leave out the ~ override")
    if isinstance(error, yaml.YAMLError):
        return UserError(f"a config file is not valid YAML: {' '.join(message.split())}")
    return UserError(f"{message.strip().splitlines()[0].rstrip('.')}; see --help")
