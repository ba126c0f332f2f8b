"""What a sweep was going to run, from the plan in its folder, so that no other takes its place."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import islice
from math import prod
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.plugins.sweeper import Sweeper
from omegaconf import DictConfig, OmegaConf

from smallwits import compat
from smallwits.config.overrides import key_of
from smallwits.config.run_config import RunConfig, as_typed
from smallwits.core.errors import UserError
from smallwits.core.run_files import CHECKPOINT, CONFIG, FAILURE_NOTE, RESULT

Plan: TypeAlias = dict[str, Any]
"""The `hydra` section of a sweep's config."""
Settings: TypeAlias = dict[str, Any]
"""Values by their dotted keys."""

PLAN = "multirun.yaml"
UNREADABLE = HydraException, yaml.YAMLError, OSError, LookupError, TypeError
FREE_KEYS = "trust", "hydra.sweeper.n_trials", "hydra.sweeper.max_batch_size"
"""They change no job, so a repeated sweep may give them other values."""


def planned_folders(root: Path, limit: int) -> Iterator[Path]:
    """The job folders that the sweeps under `root` were going to fill."""
    for path in root.rglob(PLAN):
        # A sweep that is not a plain grid in numbered folders says nothing here.
        with suppress(*UNREADABLE):
            plan = _read(path)
            if _is_grid(plan) and plan["sweep"]["subdir"] == "${hydra.job.num}":
                overrides = OverridesParser.create().parse_overrides(plan["overrides"]["task"])
                swept = (o.sweep_iterator() for o in overrides if o.is_discrete_sweep())
                count = prod(len(list(islice(values, limit))) for values in swept)
                yield from (path.parent / str(job) for job in range(min(count, limit)))


@contextmanager
def one_sweep_per_folder() -> Iterator[None]:
    """Checks a sweep before Hydra starts it. A callback could not: Hydra ignores their errors."""
    instantiate = Plugins.instantiate_sweeper

    def checked(plugins: Plugins, *, config: DictConfig, **others: Any) -> Sweeper:
        sweeper = instantiate(plugins, config=config, **others)
        _claim(config, others["hydra_context"].config_loader)
        return sweeper

    Plugins.instantiate_sweeper = checked  # type: ignore[method-assign, assignment]
    try:
        yield
    finally:
        Plugins.instantiate_sweeper = instantiate  # type: ignore[method-assign]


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


def _difference(folder: Path, earlier: Plan, plan: Plan, loader: ConfigLoader) -> str | None:
    """Why `plan` would not finish the earlier sweep. It may add jobs, and replace failed ones."""
    if difference := _first_difference(_outline(earlier), _outline(plan)):
        return f"which has {difference}"
    if not _is_grid(plan):
        return None
    planned, asked = _jobs(earlier, loader), _jobs(plan, loader)
    started = _stored_settings(folder)
    for number, before in enumerate(planned):
        if _has_failed(folder / str(number)):
            continue
        if number >= len(asked):
            return f"which has {len(planned):,} jobs, not {len(asked):,}"
        # An added key that only spells out what the runs have is how an older default is kept.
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
    """What a repeat must keep. A tuner chooses its jobs as it goes, so its search is compared."""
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
    """What is typed for each job of a grid, in the order of their folders."""
    overrides = OverridesParser.create(loader).parse_overrides(_overrides(plan))
    (jobs,) = BasicSweeper.split_arguments(overrides, max_batch_size=None)
    return [dict(map(_setting, job)) for job in jobs]


def _overrides(plan: Plan) -> list[str]:
    in_config = plan["sweeper"].get("params") or {}
    return [*(f"{key}={values}" for key, values in in_config.items()), *plan["overrides"]["task"]]


@cache
def _setting(override: str) -> tuple[str, Any]:
    """Parsed, so that 1e-3 and 0.001 are one value."""
    key = compat.spellings(key_of(override))[-1]
    return key, OverridesParser.create().parse_override(override).value()


def _stored_settings(folder: Path) -> list[Settings]:
    """Of each training run that has started."""
    found = []
    for path in folder.glob(f"*/{CONFIG}"):
        with suppress(*UNREADABLE, UserError, AttributeError):
            found.append(RunConfig.from_dict(yaml.safe_load(path.read_bytes())).flat())
    return found


def _has_begun(folder: Path) -> bool:
    """A command with a slip in it leaves only a plan and failures, and may be corrected."""
    return any(path.name != PLAN and not _has_failed(path) for path in folder.iterdir())


def _has_failed(job: Path) -> bool:
    """With nothing to keep."""
    kept = (job / CHECKPOINT).exists() or (job / RESULT).exists()
    return (job / FAILURE_NOTE).exists() and not kept


def _is_grid(plan: Plan) -> bool:
    return "sweeper" not in plan or plan["sweeper"]["_target_"].endswith(".BasicSweeper")


def _read(path: Path) -> Plan:
    return yaml.safe_load(path.read_bytes())["hydra"]
