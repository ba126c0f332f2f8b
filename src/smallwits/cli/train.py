"""`train`, from the command line and from Python."""

import os
import shlex
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from smallwits.cli.config import Job, compose
from smallwits.cli.hints import next_command, short_path, tensorboard_command
from smallwits.errors import UserError, one_of
from smallwits.learners import Learner
from smallwits.training.assembly import (
    MisfitError,
    assemble,
    fits,
    foreign_modules,
    locate,
    without_unused,
)
from smallwits.training.recipe import ADJUSTABLE, GROUPS, Recipe
from smallwits.training.run import Run
from smallwits.training.settings import checked_value
from smallwits.training.signals import Stopped
from smallwits.training.trainer import Trainer


def train(*overrides: str, folder: str | os.PathLike[str] | None = None) -> Run:
    """Trains as the command does: `train("encoding=signed", "games=100000")`."""
    where = [] if folder is None else [f"hydra.run.dir={os.fspath(folder)}"]
    return _train(compose("train", [*overrides, *where]))[0]


def learner_for(*overrides: str) -> Learner[Any]:
    """The learner that `train` would build, without the trainer around it."""
    return assemble(recipe_of(compose("train", overrides))).learner


def job(job: Job) -> None:
    try:
        run, trust = _train(job)
    except Stopped as stop:
        resume = next_command("train", f"resume={short_path(stop.folder)}")
        print(f"\nStopped and saved. To go on: {resume}")
        if job.in_sweep:
            folder = shlex.quote(f"hydra.sweep.dir={short_path(job.folder.parent)}")
            print(f"To finish the whole sweep, repeat its command with {folder}")
        raise
    trusting = [f"trust=[{','.join(trust)}]"] if trust else []
    print(f"\nSee the curves: {tensorboard_command(run.folder)}")
    print(f"Play it:        {next_command('play', f'agent={short_path(run.folder)}', *trusting)}")


def recipe_of(job: Job) -> Recipe:
    values = {key: value for key, value in job.values.items() if key not in ("resume", "trust")}
    choices = {
        group: job.choices[group] for group in (*GROUPS, "experiment") if group in job.choices
    }
    recipe = Recipe.from_dict(values | {"choices": choices})
    return without_unused(recipe, keep=[key.partition(".")[0] for key in job.typed])


def _train(job: Job) -> tuple[Run, list[str]]:
    resume = checked_value("resume", job.values["resume"], str | None)
    trust = checked_value("trust", job.values["trust"], list[str])
    recipe = recipe_of(job)
    # The user wrote this config, so its modules are theirs. A stored one has no such standing.
    trust = sorted({*trust, *foreign_modules(recipe.parts().values())})
    run = Run(Path(short_path(job.folder)))
    if resume is not None:
        recipe, run = _resumed(Run.at(resume), recipe, job)
    again = resume is None and job.in_sweep and run.checkpoint_path.exists()
    if again:
        _check_same_job(run, recipe)
        if run.result_path.exists():
            print(f"Already finished: {run.folder}")
            return run, trust
    try:
        trainer = Trainer(recipe, run, trust)
    except MisfitError as misfit:
        raise UserError(f"{misfit}; choose {_alternatives(misfit, recipe, job, trust)}") from None
    print(f"\n{trainer.train(again or resume is not None).text}")
    return run, trust


def _resumed(run: Run, asked: Recipe, job: Job) -> tuple[Recipe, Run]:
    """The stored recipe with the changes that a resume allows, and the folder to go on in."""
    stored = run.load().recipe
    before, now = stored.flat(), asked.flat()
    for key in job.typed:
        if key not in ADJUSTABLE and key in now and before.get(key) != now[key]:
            raise UserError(
                f"{run.folder} was trained with {key}={before.get(key, 'null')}, and a resume"
                f" cannot make it {now[key]}; leave that out, or start a new run"
            )
    recipe = replace(stored, **{key: now[key] for key in job.typed if key in ADJUSTABLE})
    if "hydra.run.dir" not in job.typed or job.folder.resolve() == run.folder.resolve():
        return recipe, run
    branch = Run(job.folder)
    branch.check_unused()
    for file in (*run.folder.glob("events.out.tfevents.*"), run.checkpoint_path):
        branch.folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, branch.folder)
    return recipe, branch


def _check_same_job(run: Run, asked: Recipe) -> None:
    before, now = run.load().recipe.flat(), asked.flat()
    for key in before | now:
        if before.get(key) != now.get(key):
            raise UserError(
                f"{run.folder} holds a run with {key}={before.get(key)}, not {now.get(key)};"
                " repeat the first command exactly, or choose another hydra.sweep.dir"
            )


def _alternatives(misfit: MisfitError, recipe: Recipe, job: Job, trust: list[str]) -> str:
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
