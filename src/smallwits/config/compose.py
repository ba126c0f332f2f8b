"""Runs Hydra, and hands each job on as plain values."""

import gc
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from smallwits.cli.overrides import key_of, quoted
from smallwits.cli.sweeps import sweep_job
from smallwits.errors import UserError, error_line, one_of, unknown_key

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


@dataclass(frozen=True)
class Job:
    """One composed config."""

    values: dict[str, Any]
    choices: dict[str, str]
    """The option picked in each config group."""
    typed: list[str]
    """The keys that the user gave."""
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
            typed=[key_of(override) for override in (*overrides.task, *overrides.hydra)],
            folder=Path(folder),
            in_sweep=hydra_config.mode is RunMode.MULTIRUN,
            search_path=[Path(s.path) for s in runtime.config_sources if s.schema == "file"],
        )

    def options(self, group: str) -> dict[str, dict[str, Any]]:
        """Each option of a config group, and the part that it describes."""
        files = sorted(file for path in self.search_path for file in path.glob(f"{group}/*.yaml"))
        contents: dict[str, Any] = {
            file.stem: yaml.safe_load(file.read_bytes()) or {} for file in files
        }
        return {name: content.get(group, content) for name, content in contents.items()}


def launch(command: str, arguments: Sequence[str]) -> None:
    """Runs one job, or a sweep of them."""
    launcher = os.getpid()

    def task(config: DictConfig) -> None:
        hydra_config = HydraConfig.get()
        folder = Path(hydra_config.runtime.output_dir)
        if hydra_config.mode is RunMode.MULTIRUN:
            with sweep_job(folder, hydra_config.overrides.task, launcher):
                return _run(command, config, folder)
        try:
            _run(command, config, folder)
        except UserError as error:
            sys.exit(error_line(error))  # Hydra would add a line of its own to an exception.

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors instead of printing them.
    sys.argv[1:] = quoted(arguments)
    with _one_line_errors(resuming="resume" in map(key_of, arguments)):
        hydra.main(str(CONF), command, version_base="1.3")(task)()


def _run(command: str, config: DictConfig, folder: Path) -> None:
    gc.set_threshold(100_000)  # At the usual 700, collecting takes a fifth of the start-up.
    try:
        with _one_line_errors():
            # Only now is PyTorch imported: --help, a typo and a sweep's parent never wait for it.
            job = import_module(f"smallwits.cli.{command}").job
            import_module("smallwits.jit").announce_compiling()
            job(Job.of(config, HydraConfig.get(), str(folder)))
    finally:
        if folder != Path.cwd():
            with suppress(OSError):  # Hydra made the folder. If nothing came of it, it goes.
                folder.rmdir()


def compose(command: str, overrides: Sequence[str]) -> Job:
    """One job, for a caller in Python."""
    with _one_line_errors(), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        config = hydra.compose(command, quoted(overrides), return_hydra_config=True)
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        return Job.of(own, config.hydra, config.hydra.run.dir)


@contextmanager
def _one_line_errors(resuming: bool = False) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise _explain(error, resuming) from None
    except BrokenPipeError:  # As after `| head`. Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        raise UserError(
            f"cannot use {error.filename or 'a file'}: {error.strerror or error}"
        ) from error


def _explain(error: Exception, resuming: bool) -> UserError:
    message, cause = str(error), error.__cause__
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        if group == "hydra/launcher" and (extra := option.partition("_")[0]) in (
            "joblib",
            "submitit",
        ):
            return UserError(f"{group}={option} is an extra; install it: pip install '.[{extra}]'")
        return UserError(f"{group}={option} is not known; choose {one_of(error.options)}")
    if isinstance(error, OverrideParseException):
        return UserError(f"cannot read {error.override!r}; write key=value, or key=\"'any text'\"")
    if sweep := re.match(r"Ambiguous value for argument '(.*)'", message):
        return UserError(
            f"{sweep[1]} gives several values; add -m to sweep, or write [a,b] for a list"
        )
    if isinstance(cause, OmegaConfBaseException) and message.startswith("Could not override"):
        key = message.split("'")[1]
        if resuming and "." in key:  # The key may be a real one of the stored run's parts.
            return UserError(f"a resume cannot change {key}; leave that out, or start a new run")
        beside = [str(key) for key in cause.parent_node if key not in ("hydra", "_target_")]
        return unknown_key(str(cause.full_key), beside)
    if isinstance(error, yaml.YAMLError):
        return UserError(f"a config file is not valid YAML: {' '.join(message.split())}")
    return UserError(f"{message.strip().splitlines()[0].rstrip('.')}; see --help")
