"""Turns Hydra's errors into one line that names the cause and the fix."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import yaml
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from smallwits.config.option_files import OptionFiles
from smallwits.config.overrides import key_of
from smallwits.config.run_config import CHOSEN_GROUPS
from smallwits.core.errors import UserError, one_of, unknown_key

ONLY_PRESETS = "game=chance", "game=hidden"
PLUG_INS = {"hydra/launcher": ("joblib", "submitit"), "hydra/sweeper": ("optuna",)}
"""The Hydra plug-ins that this package offers as extras."""


@contextmanager
def one_line_errors(arguments: Sequence[str] = ()) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise _explain(error, {*map(key_of, arguments)}) from None
    except ValueError as error:
        if str(error).startswith("No trials are completed"):
            raise UserError("every trial failed; the reasons are printed above") from None
        if not str(error).startswith("Config group override must be"):
            raise
        raise _not_an_option(arguments) from None
    except BrokenPipeError:  # As with `| head`. Silence stdout, or the flush at exit fails too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        raise UserError(
            f"cannot use {error.filename or 'a file'}: {error.strerror or error}"
        ) from error


def _not_an_option(arguments: Sequence[str]) -> UserError:
    """The error for an override such as `model=null` or `model=3`, which names no option."""
    for group, _, typed in (argument.partition("=") for argument in arguments):
        options = OptionFiles([]).names(group) if group in CHOSEN_GROUPS else []
        if options and not set(typed.split(",")) <= set(options):
            return UserError(f"{group}={typed} is not an option; choose {one_of(options)}")
    return UserError("a config group takes the name of an option; see --help")


def _explain(error: BaseException, typed: set[str]) -> UserError:
    message, cause = str(error), error.__cause__
    if message.startswith("Error resolving interpolation") and error.__context__:
        return _explain(_first_cause(error), typed)  # Hydra hides why our resolver failed.
    if isinstance(error, UserError):
        return error
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        if (extra := option.partition("_")[0]) in PLUG_INS.get(group, ()):
            return UserError(f"{group}={option} is an extra; install it: pip install '.[{extra}]'")
        options = (it for it in error.options if f"{group}={it}" not in ONLY_PRESETS)
        return UserError(f"{group}={option} is not known; choose {one_of(options)}")
    if isinstance(error, OverrideParseException):
        fix = "write key=value, or key=\"'any text'\"; --help lists the keys"
        if re.search(r"={.*(?<!\\)=", error.override):
            fix = r"inside braces, write each = as \="
        return UserError(f"cannot read {error.override!r}; {fix}")
    if sweep := re.match(r"Ambiguous value for argument '(.*)'", message):
        return UserError(
            f"{sweep[1]} gives several values; add -m to sweep, or write [a,b] for a list"
        )
    if isinstance(cause, OmegaConfBaseException) and message.startswith("Could not override"):
        return _unknown_override(message.split("'")[1], cause, typed)
    if isinstance(error, yaml.YAMLError):
        return UserError(f"a config file is not valid YAML: {' '.join(message.split())}")
    return UserError(f"{message.strip().splitlines()[0].rstrip('.')}; see --help")


def _first_cause(error: BaseException) -> BaseException:
    cause = error.__context__
    return _first_cause(cause) if cause and not isinstance(error, UserError) else error


def _unknown_override(key: str, cause: OmegaConfBaseException, typed: set[str]) -> UserError:
    if "resume" in typed and "." in key:  # The key may be valid in the resumed run's own config.
        return UserError(f"a resume cannot change {key}; leave that out, or start a new run")
    if key.startswith("game.") and "game" not in cause.parent_node and cause.full_key == "game":
        return UserError(f"{key} needs its game; add game=NAME, or for a run leave it out")
    if key == "game.large":
        return UserError("game.large is not a setting; write large = True in your game's class")
    name, root = key.rpartition(".")[2], cause.parent_node._get_root()
    for group, part in root.items_ex(resolve=False):
        if isinstance(part, DictConfig) and group != "hydra" and name in part.keys():  # noqa: SIM118
            return UserError(f"unknown key {key}; did you mean {group}.{name}?")
    siblings = [str(key) for key in cause.parent_node if key not in ("hydra", "_target_")]
    return unknown_key(str(cause.full_key), siblings)
