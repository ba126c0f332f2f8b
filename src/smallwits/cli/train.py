"""`train`, from the command line and from Python."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from smallwits.cli.config import Job, compose
from smallwits.cli.hints import next_command, short_path, tensorboard_command
from smallwits.errors import UserError, one_of
from smallwits.learners import Learner
from smallwits.training.assembly import (
    IncompatibleConfigError,
    build,
    fits,
    foreign_modules,
    locate,
    without_unused,
)
from smallwits.training.recipe import ADJUSTABLE, GROUPS, RunConfig
from smallwits.training.run import Run
from smallwits.training.settings import checked_value
from smallwits.training.signals import Stopped
from smallwits.training.trainer import Trainer


def train(*overrides: str, folder: str | os.PathLike[str] | None = None) -> Run:
    """Trains as the command does: `train("encoding=signed", "games=100000")`."""
    where = [] if folder is None else [f"hydra.run.dir={os.fspath(folder)}"]
    return _train(compose("train", [*overrides, *where]))


def learner_for(*overrides: str) -> Learner[Any]:
    """The learner that `train` would build, without the trainer around it."""
    return build(run_config_of(compose("train", overrides))).learner


def job(job: Job) -> None:
    trusting = [f"trust=[{','.join(trust)}]"] if (trust := _trusted(job)) else []
    try:
        run = _train(job)
    except Stopped as stop:
        resume = next_command("train", f"resume={short_path(stop.folder)}", *trusting)
        print(f"\nStopped and saved. To go on: {resume}")
        if job.in_sweep:
            folder = shlex.quote(f"hydra.sweep.dir={short_path(job.folder.parent)}")
            print(f"To finish the whole sweep, repeat its command with {folder}")
        raise
    print(f"\nSee the curves: {tensorboard_command(run.folder)}")
    print(f"Play it:        {next_command('play', f'agent={short_path(run.folder)}', *trusting)}")


def run_config_of(job: Job) -> RunConfig:
    values = {key: value for key, value in job.values.items() if key not in ("resume", "trust")}
    choices = {
        group: job.choices[group] for group in (*GROUPS, "experiment") if group in job.choices
    }
    recipe = RunConfig.from_dict(values | {"choices": choices})
    return without_unused(recipe, keep=[key.partition(".")[0] for key in job.typed])


def _trusted(job: Job) -> list[str]:
    """The user wrote this config, so its modules are theirs. A stored one has no such standing."""
    parts = [part for group in GROUPS if isinstance(part := job.values.get(group), dict)]
    named = checked_value("trust", job.values.get("trust", []), list[str])
    return sorted({*named, *foreign_modules(parts)})


def _train(job: Job) -> Run:
    recipe, trust, run = run_config_of(job), _trusted(job), Run(Path(short_path(job.folder)))
    resume = None
    if named := checked_value("resume", job.values.get("resume"), str | None):
        resume = Run.at(named)
        recipe = _resumed(resume, recipe, job)
        if "hydra.run.dir" not in job.typed or run.folder.resolve() == resume.folder.resolve():
            run = resume
    elif job.in_sweep and run.checkpoint_path.exists():
        _check_same_job(run, recipe)
        if run.result_path.exists():
            print(f"Already finished: {run.folder}")
            return run
        resume = run
    try:
        trainer = Trainer(recipe, run, trust)
    except IncompatibleConfigError as misfit:
        raise UserError(f"{misfit}; choose {_alternatives(misfit, recipe, job, trust)}") from None
    unit = trainer.learner.unit
    if unit not in job.typed and (idle := {"games", "epochs"}.intersection(job.typed)):
        print(f"Note: {idle.pop()}= has no effect, since this learner's budget is {unit}=.")
    if "folds_by" in job.typed and not recipe.folds:
        print("Note: folds_by= has no effect without folds=.")
    print(f"\n{trainer.train(resume).text}")
    return run


def _resumed(run: Run, asked: RunConfig, job: Job) -> RunConfig:
    """The stored recipe with the changes that a resume allows."""
    stored = run.load().recipe
    before, now = stored.flat(), asked.flat()
    for key in job.typed:
        if key not in ADJUSTABLE and key in now and before.get(key) != now[key]:
            raise UserError(
                f"{run.folder} was trained with {key}={before.get(key, 'null')}, and a resume"
                f" cannot make it {now[key]}; leave that out, or start a new run"
            )
    return replace(stored, **{key: now[key] for key in job.typed if key in ADJUSTABLE})


def _check_same_job(run: Run, asked: RunConfig) -> None:
    before, now = run.load().recipe.flat(), asked.flat()
    for key in before | now:
        if before.get(key) != now.get(key):
            raise UserError(
                f"{run.folder} holds a run with {key}={before.get(key)}, not {now.get(key)};"
                " repeat the first command exactly, or choose another hydra.sweep.dir"
            )


def _alternatives(misfit: IncompatibleConfigError, recipe: RunConfig, job: Job, trust: list[str]) -> str:
    """The options, in either of the two groups, that would fit the other's."""

    def classes(group: str) -> dict[str, type]:
        found = {}
        for name, part in job.options(group).items():
            with suppress(UserError):
                found[name] = locate(group, part, trust)
        return found

    group, user = misfit.groups
    chosen = {name: locate(name, part, trust) for name, part in recipe.parts().items()}
    offers = [name for name, cls in classes(group).items() if fits(chosen[user], group, cls)]
    users = [name for name, cls in classes(user).items() if fits(cls, group, chosen.get(group))]
    fixes = [f"{group}={one_of(offers)}" if offers else f"no {group}"]
    return ", or ".join([*fixes, f"{user}={one_of(users)}"] if users else fixes)
