"""Trains the run that a composed config describes: a new one, a resumed one, or a sweep's job."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

from smallwits.config.build import (
    IncompatibleConfigError,
    Parts,
    build,
    build_game,
    classes_of,
    fits,
    foreign_modules,
    locate,
)
from smallwits.config.checks import checked_value
from smallwits.config.compose import Job, compose
from smallwits.config.game_part import altered_arguments, part_of
from smallwits.config.option_files import OptionFiles
from smallwits.config.presets import Presets
from smallwits.config.run_config import (
    ADJUSTABLE,
    CHOSEN_GROUPS,
    GROUPS,
    NO_PART,
    RunConfig,
    as_typed,
)
from smallwits.core.errors import UserError, one_of
from smallwits.core.game import BaseGame, class_name, is_extensive
from smallwits.core.learner import Learner
from smallwits.core.registry import built_in_name, spec_of
from smallwits.core.run_files import short_path
from smallwits.core.traits import Traits
from smallwits.training.run import Run
from smallwits.training.trainer import Trainer

NOT_STORED = "resume", "trust", "objective"
"""The keys that apply only to the current command, and are not saved in the run's config."""


def run_job(job: Job, game: BaseGame | None = None) -> Run:
    """Builds the job's parts and trains them. A `game` object replaces the config's game."""
    config, run, resume = run_config_of(job, game), Run(short_path(job.folder)), None
    if named := checked_value("resume", job.values.get("resume"), str | None):
        resume = Run.at(named)
        config = _resumed(resume, config)
        in_place = (
            "hydra.run.dir" not in job.typed or run.folder.resolve() == resume.folder.resolve()
        )
        if in_place and resume.step is None:  # A snapshot goes on as a new run.
            run = resume
    elif job.in_sweep and run.checkpoint_path.exists():
        config, resume = _repeated(run, config), run
        if run.result_path.exists():
            print(f"Already finished: {run.folder}")
            return run
    parts = _build_parts(job, config, game)
    if config.init_from and not resume:
        _warm_start(parts.learner, config, trusted(job))
    trainer = Trainer(config, run, parts)
    _note_ignored_keys(job, config, parts)
    if is_extensive(parts.game) and config.learner.get("discount", 1) < 1:
        print(
            "Note: a discount changes the best play in such a game. Give learner.discount=1, or for"
            " all its presets, give it a file of your own with `defaults: [chance]` or `[hidden]`."
        )
    print(f"\n{trainer.train(resume).text}")
    return run


def learner_for(*overrides: str) -> Learner[Any]:
    """The learner that `train` would build, without the trainer around it."""
    job = compose("train", overrides)
    return build(run_config_of(job), trusted(job)).learner


def run_config_of(job: Job, game: BaseGame | None = None) -> RunConfig:
    """The job's `RunConfig`, which also records which values were typed or came from presets."""
    values = {key: value for key, value in job.values.items() if key not in NOT_STORED}
    chosen = {group: job.choices[group] for group in CHOSEN_GROUPS if group in job.choices}
    choices = {group: option for group, option in chosen.items() if option != NO_PART}
    typed = [key for key in job.typed if not key.startswith("hydra")]
    if game is not None:
        values["game"], choices["game"] = part_of(game), built_in_name(game) or class_name(game)
        typed += [f"game.{key}" for key in values["game"]]
    config = RunConfig.from_dict(values | {"choices": choices, "typed": typed})
    return replace(config, presets=Presets(job.option_files).origins(config, chosen))


def trusted(job: Job) -> list[str]:
    """The modules that may be imported: those in `trust`, and those in the user's own config."""
    parts = [part for group in GROUPS if isinstance(part := job.values.get(group), dict)]
    named = checked_value("trust", job.values.get("trust", []), list[str])
    return sorted({*named, *foreign_modules(parts)})


def _resumed(run: Run, asked: RunConfig) -> RunConfig:
    """The stored config, with the changes that a resume allows."""
    stored = run.load().config
    before, now = stored.flat(), asked.flat()
    for key in asked.typed:
        if key not in ADJUSTABLE and key in now and before.get(key) != now[key]:
            raise UserError(
                f"{run.folder} was trained with {key}={as_typed(before.get(key))}, and a resume"
                f" cannot make it {as_typed(now[key])}; leave that out, or start a new run"
            )
    changes = {key: now[key] for key in asked.typed if key in ADJUSTABLE}
    presets = {key: preset for key, preset in stored.presets.items() if key not in changes}
    return replace(stored, **changes, presets=presets)


def _repeated(run: Run, asked: RunConfig) -> RunConfig:
    """The stored config of a sweep's job that is run again. Refuses if an override has changed."""
    stored = run.load().config
    before, now = stored.flat(), asked.flat()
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


def _build_parts(job: Job, config: RunConfig, game: BaseGame | None) -> Parts:
    trust = trusted(job)
    if foreign_modules([config.game]):  # Check a user's game first: bad rules may break `build`.
        _warn_about(game or build_game(config.game, trust))
    try:
        return build(config, trust, game)
    except IncompatibleConfigError as error:
        choices = _alternatives(error, classes_of(config, trust, game), job, trust)
        raise UserError(f"{error}; choose {choices}") from None


def _warm_start(learner: Learner[Any], config: RunConfig, trust: list[str]) -> None:
    """Gives a new run the weights of the run that `init_from` names."""
    name = f"init_from={config.init_from}"
    source = Run.at(str(config.init_from)).learner(trust).network_state()
    if source is None or (own := learner.network_state()) is None:
        lacking = "that run" if source is None else config.name("model")
        raise UserError(f"{name} copies a network's weights, and {lacking} has none; leave it out")
    for key in own | source:
        here, there = (list(it[key].shape) if key in it else "absent" for it in (own, source))
        if here != there:
            raise UserError(
                f"{name} does not fit: its {key} is {there}, and this run's is {here};"
                " name that run's game, learner, model and encoding"
            )
    learner.warm_start(source)


def _warn_about(users_game: BaseGame) -> None:
    if warning := spec_of(users_game).warning(users_game):
        warnings.warn(warning, stacklevel=5)
    for name in altered_arguments(users_game):
        advice = "to open the run, pass the same game: load_agent(folder, game)"
        warnings.warn(f"game.{name} cannot be stored as it is; {advice}", stacklevel=5)


def _note_ignored_keys(job: Job, config: RunConfig, parts: Parts) -> None:
    learner, usual = parts.learner, Presets(OptionFiles([])).complete({})
    for group, option in config.choices.items():
        if group in GROUPS and group not in parts.groups and option != usual.get(group):
            print(f"Note: {group}={option} has no effect, since this run needs no {group}.")
    if learner.unit not in job.typed and (ignored := {"games", "epochs"}.intersection(job.typed)):
        print(
            f"Note: {ignored.pop()}= has no effect, since this learner's budget is {learner.unit}=."
        )
    if "folds_by" in job.typed and not config.folds:
        print("Note: folds_by= has no effect without folds=.")


def _alternatives(
    error: IncompatibleConfigError, chosen: dict[str, type], job: Job, trust: list[str]
) -> str:
    """Suggests fixes for two incompatible options, as in "model=a or b, or learner=c"."""

    def classes(group: str) -> dict[str, type]:
        found = {}
        for name in job.option_files.names(group):
            target = job.option_files.option(group, name).settings.get(f"{group}._target_")
            with suppress(UserError):
                found[name] = locate(group, {"_target_": target}, trust)
        return {name: cls for name, cls in found.items() if suits_the_game(cls)}

    def suits_the_game(cls: type) -> bool:
        kinds = job.option_files.option("game", job.choices["game"]).built_in_names
        traits = Traits(chance="chance" in kinds, hidden="hidden" in kinds)
        return not (issubclass(cls, Learner) and traits.beyond(cls.allowed_traits))

    group, user = error.groups
    offers = [name for name, cls in classes(group).items() if fits(chosen[user], group, cls)]
    users = [name for name, cls in classes(user).items() if fits(cls, group, chosen.get(group))]
    fixes = [f"{group}={one_of(offers or [NO_PART])}"]
    return ", or ".join([*fixes, f"{user}={one_of(users)}"] if users else fixes)
