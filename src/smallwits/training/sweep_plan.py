"""Reads a sweep's plan, the multirun.yaml in its folder, to learn which jobs it was to run."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from smallwits.config.hydra_errors import one_line_errors
from smallwits.config.overrides import key_of
from smallwits.config.run_config import RunConfig, as_typed
from smallwits.core.errors import UserError, error_line
from smallwits.core.run_files import CHECKPOINT, CONFIG, FAILURE_NOTE, RESULT
from smallwits.training import migrate

Plan: TypeAlias = dict[str, Any]
"""The `hydra` section of a sweep's config."""
Settings: TypeAlias = dict[str, Any]
"""Values by their dotted keys."""

PLAN = "multirun.yaml"
MANY_JOBS = 30
UNREADABLE = HydraException, yaml.YAMLError, OSError, LookupError, TypeError
FREE_KEYS = "trust", "hydra.sweeper.n_trials", "hydra.sweeper.max_batch_size"
"""These keys change no job, so a repeated sweep may give them other values."""


def planned_folders(root: Path, limit: int) -> Iterator[Path]:
    """The job folders that the sweeps under `root` were going to fill."""
    for path in root.rglob(PLAN):
        yield from (path.parent / str(job) for job in range(_numbered_jobs(path, limit)))


def is_last_job(folder: Path) -> bool:
    """Whether this is the folder of the last job in its sweep's plan."""
    if not folder.name.isdecimal():
        return False
    so_far = int(folder.name) + 1
    return _numbered_jobs(folder.parent / PLAN, limit=so_far + 1) == so_far


def _numbered_jobs(path: Path, limit: int) -> int:
    """Only a plain grid in numbered folders has jobs that are known in advance. Others count 0."""
    with suppress(*UNREADABLE):
        plan = _read(path)
        if _is_grid(plan) and plan["sweep"]["subdir"] == "${hydra.job.num}":
            return _count_jobs(plan, limit)
    return 0


def _count_jobs(grid: Plan, limit: int) -> int:
    # A key on the command line replaces the same key in hydra.sweeper.params.
    by_key = {key_of(override): override for override in _overrides(grid)}
    overrides = OverridesParser.create().parse_overrides([*by_key.values()])
    swept = (o.sweep_iterator() for o in overrides if o.is_discrete_sweep())
    return min(limit, prod(len(list(islice(values, limit))) for values in swept))


class OneSweepPerFolder(Callback):
    """Refuses to start a sweep in another sweep's folder. conf/common.yaml registers this."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        try:
            with one_line_errors():
                _claim(config, GlobalHydra.instance().config_loader())
        except UserError as error:
            sys.exit(error_line(error))  # Hydra turns a callback's exception into a warning.


def _claim(config: DictConfig, loader: ConfigLoader) -> None:
    folder = Path(config.hydra.sweep.dir)
    plan: Any = OmegaConf.to_container(config.hydra)
    with suppress(*UNREADABLE):  # Without a plan, each job still checks its own folder.
        earlier = _read(folder / PLAN)
        if _has_begun(folder) and (difference := _difference(folder, earlier, plan, loader)):
            raise UserError(
                f"{folder} holds another sweep, {difference}; repeat its command,"
                f" whose overrides are in {folder / PLAN}, or choose another hydra.sweep.dir"
            )
    if not _is_grid(plan):  # Only Hydra's own sweeper saves its plan.
        folder.mkdir(parents=True, exist_ok=True)
        OmegaConf.save(config, folder / PLAN)
    elif _count_jobs(plan, MANY_JOBS) == MANY_JOBS:
        print("Hydra first checks every job's config, at about five jobs a second.", flush=True)


def _difference(folder: Path, earlier: Plan, plan: Plan, loader: ConfigLoader) -> str | None:
    """How `plan` differs from the earlier sweep, if at all. New or failed jobs may differ."""
    if difference := _first_difference(_outline(earlier), _outline(plan)):
        return f"which has {difference}"
    if not _is_grid(plan):
        return None
    started = _stored_settings(folder)
    planned, asked = migrate.sweep_jobs(_jobs(earlier, loader), started), _jobs(plan, loader)
    for number, before in enumerate(planned):
        if _has_failed(folder / str(number)):
            continue
        if number >= len(asked):
            return f"which has {len(planned):,} jobs, not {len(asked):,}"
        # A new override is allowed if it only spells out a value that the started runs have.
        # That is how a user finishes a sweep after a default has changed.
        now = {
            key: value
            for key, value in asked[number].items()
            if key in before or not started or any(run.get(key) != value for run in started)
        }
        if difference := _first_difference(before, now):
            return f"whose job {number} has {difference}"
    return None


def _first_difference(before: Settings, now: Settings) -> str | None:
    for key in before | now:
        if key in FREE_KEYS or (key in before and key in now and before[key] == now[key]):
            continue
        if key not in before:
            return f"no {key}={as_typed(now[key])}"
        instead = f"not {as_typed(now[key])}" if key in now else "which this command leaves out"
        return f"{key}={as_typed(before[key])}, {instead}"
    return None


def _outline(plan: Plan) -> Settings:
    """The settings that must match when a sweep is run again.

    A tuner such as Optuna has no fixed list of jobs, so its search ranges are included.
    """
    outline = {
        "command": plan["job"]["config_name"],
        "hydra/sweeper": plan["runtime"]["choices"]["hydra/sweeper"],
        "hydra.sweep.subdir": plan["sweep"]["subdir"],
    }
    if _is_grid(plan):
        return outline
    own = [o for o in plan["overrides"]["hydra"] if key_of(o).startswith("hydra.sweeper.")]
    return outline | {key_of(o): o.partition("=")[2] for o in (*_overrides(plan), *own)}


def _jobs(plan: Plan, loader: ConfigLoader) -> list[Settings]:
    """The overrides of each job of a grid sweep, in order of job number."""
    overrides = OverridesParser.create(loader).parse_overrides(_overrides(plan))
    (jobs,) = BasicSweeper.split_arguments(overrides, max_batch_size=None)
    return [dict(map(_setting, job)) for job in jobs]


def _overrides(plan: Plan) -> list[str]:
    in_config = plan.get("sweeper", {}).get("params") or {}
    return [*(f"{key}={values}" for key, values in in_config.items()), *plan["overrides"]["task"]]


@cache
def _setting(override: str) -> tuple[str, Any]:
    """An override's key and its parsed value, so that 1e-3 and 0.001 compare as equal."""
    key = migrate.override_key(key_of(override))
    return key, OverridesParser.create().parse_override(override).value()


def _stored_settings(folder: Path) -> list[Settings]:
    """The settings of each training run that has started in a sweep's folder."""
    found = []
    for path in folder.glob(f"*/{CONFIG}"):
        with suppress(*UNREADABLE, UserError, AttributeError):
            found.append(
                RunConfig.from_dict(migrate.config(yaml.safe_load(path.read_bytes()))).flat()
            )
    return found


def _has_begun(folder: Path) -> bool:
    """Whether a sweep's folder holds anything but the plan and the failed jobs of a typo."""
    return any(path.name != PLAN and not _has_failed(path) for path in folder.iterdir())


def _has_failed(job: Path) -> bool:
    """Whether a job failed and left neither a checkpoint nor a result."""
    kept = (job / CHECKPOINT).exists() or (job / RESULT).exists()
    return (job / FAILURE_NOTE).exists() and not kept


def _is_grid(plan: Plan) -> bool:
    return "sweeper" not in plan or plan["sweeper"]["_target_"].endswith(".BasicSweeper")


def _read(path: Path) -> Plan:
    return yaml.safe_load(path.read_bytes())["hydra"]
