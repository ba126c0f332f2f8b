"""From one composed config to a finished run: a new one, a resumed one, or a job of a sweep."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

from smallwits import compat
from smallwits.config.build import (
    IncompatibleConfigError,
    build,
    build_game,
    classes_of,
    fits,
    foreign_modules,
    locate,
    without_unused,
)
from smallwits.config.checks import checked_value, parameters
from smallwits.config.compose import Job, compose
from smallwits.config.game_part import altered_arguments, part_of
from smallwits.config.presets import PICKS, RATES, stored_key, with_picks, with_presets
from smallwits.config.run_config import ADJUSTABLE, GROUPS, RunConfig, as_typed
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame
from smallwits.core.learner import Learner
from smallwits.core.registry import built_in_name, spec_of
from smallwits.core.run_files import short_path
from smallwits.training.run import Run
from smallwits.training.trainer import Trainer

NOT_STORED = "resume", "trust", "objective", *RATES, PICKS


def run_job(job: Job, game: BaseGame | None = None) -> Run:
    """`game` stands in for the config's own."""
    config, trust, run = run_config_of(job, game), trusted(job), Run(short_path(job.folder))
    resume = None
    if named := checked_value("resume", job.values.get("resume"), str | None):
        resume = Run.at(named)
        config = _resumed(resume, config)
        if "hydra.run.dir" not in job.typed or run.folder.resolve() == resume.folder.resolve():
            run = resume
    elif job.in_sweep and run.checkpoint_path.exists():
        config, resume = _repeated(run, config), run
        if run.result_path.exists():
            print(f"Already finished: {run.folder}")
            return run
    if foreign_modules([config.game]):  # First, as a broken rule may be why the rest fails.
        own = game or build_game(config.game, trust)
        if warning := spec_of(own).warning(own):
            warnings.warn(warning, stacklevel=3)
        for name in altered_arguments(own):
            advice = "to open the run, pass the same game: load_agent(folder, game)"
            warnings.warn(f"game.{name} cannot be stored as it is; {advice}", stacklevel=3)
    try:
        parts = build(config, trust, game)
    except IncompatibleConfigError as error:
        choices = _alternatives(error, classes_of(config, trust, game), job, trust)
        raise UserError(f"{error}; choose {choices}") from None
    trainer = Trainer(config, run, parts)
    unit = parts.learner.unit
    if unit not in job.typed and (idle := {"games", "epochs"}.intersection(job.typed)):
        print(f"Note: {idle.pop()}= has no effect, since this learner's budget is {unit}=.")
    if "folds_by" in job.typed and not config.folds:
        print("Note: folds_by= has no effect without folds=.")
    print(f"\n{trainer.train(resume).text}")
    return run


def learner_for(*overrides: str) -> Learner[Any]:
    """The learner that `train` would build, without the trainer around it."""
    return build(run_config_of(compose("train", overrides))).learner


def run_config_of(job: Job, game: BaseGame | None = None) -> RunConfig:
    job = with_picks(job)
    values = {k: v for k, v in job.values.items() if k not in NOT_STORED}
    choices = {g: job.choices[g] for g in (*GROUPS, "experiment") if g in job.choices}
    typed = [key for key in job.typed if not key.startswith("hydra")]
    if isinstance(learner := values.get("learner"), dict):
        takes = parameters(locate("learner", learner, foreign_modules([learner])))
        values["learner"] = compat.for_class(learner, takes, typed)
    if game is not None:
        values["game"], choices["game"] = part_of(game), built_in_name(game) or type(game).__name__
        typed += [f"game.{key}" for key in values["game"]]
    config = RunConfig.from_dict(values | {"choices": choices, "typed": typed})
    config = without_unused(config, [key.partition(".")[0] for key in typed], game)
    return with_presets(job, config, classes_of(config, trusted(job), game))


def trusted(job: Job) -> list[str]:
    """The user wrote this config, so its modules are theirs. A stored one has no such standing."""
    parts = [part for group in GROUPS if isinstance(part := job.values.get(group), dict)]
    named = checked_value("trust", job.values.get("trust", []), list[str])
    return sorted({*named, *foreign_modules(parts)})


def _resumed(run: Run, asked: RunConfig) -> RunConfig:
    """The stored config with the changes that a resume allows."""
    stored = run.load().config
    before, now = compat.respelled(stored.flat()), compat.respelled(asked.flat())
    for key in map(stored_key, asked.typed):
        if key not in ADJUSTABLE and key in now and before.get(key) != now[key]:
            raise UserError(
                f"{run.folder} was trained with {key}={as_typed(before.get(key))}, and a resume"
                f" cannot make it {as_typed(now[key])}; leave that out, or start a new run"
            )
    changes = {key: now[key] for key in asked.typed if key in ADJUSTABLE}
    presets = {key: preset for key, preset in stored.presets.items() if key not in changes}
    return replace(stored, **changes, presets=presets)


def _repeated(run: Run, asked: RunConfig) -> RunConfig:
    """The stored config, if the user typed the same. Defaults may have changed since."""
    stored = run.load().config
    before, now = compat.respelled(stored.flat()), compat.respelled(asked.flat())
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    for key in changed:
        if key in (*stored.typed, *asked.typed):
            raise UserError(
                f"{run.folder} holds a run with {key}={as_typed(before.get(key))},"
                f" not {as_typed(now.get(key))};"
                " repeat the first command exactly, or choose another hydra.sweep.dir"
            )
    if changed:
        kept = " ".join(f"{key}={as_typed(before.get(key))}" for key in changed)
        print(f"Note: {run.folder} keeps its own {kept}, which a new run would not get.")
    return stored


def _alternatives(
    error: IncompatibleConfigError, chosen: dict[str, type], job: Job, trust: list[str]
) -> str:
    """The options, in either of the two groups, that would fit the other's."""

    def classes(group: str) -> dict[str, type]:
        found = {}
        for name, part in job.options(group).items():
            with suppress(UserError):
                found[name] = locate(group, part, trust)
        return found

    group, user = error.groups
    offers = [name for name, cls in classes(group).items() if fits(chosen[user], group, cls)]
    users = [name for name, cls in classes(user).items() if fits(cls, group, chosen.get(group))]
    fixes = [f"{group}={one_of(offers)}" if offers else f"no {group}"]
    return ", or ".join([*fixes, f"{user}={one_of(users)}"] if users else fixes)
