"""Reads the runs under some folders, and explains why any of them must be left out of a report."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from smallwits.config.run_config import as_typed
from smallwits.core.errors import UserError
from smallwits.core.run_files import (
    CHECKPOINT,
    CONFIG,
    FAILURE_NOTE,
    FORMAT_VERSION,
    HISTORY,
    RESULT,
)
from smallwits.reporting.milestones import milestones
from smallwits.reporting.verdicts import Figures, established
from smallwits.training.history import Curves, is_whole, read_curves
from smallwits.training.run import Run

MAX_RUNS = 10_000
EVALUATE_KEYS = (
    "game",
    "agent",
    "opponent",
    "best_move",
    "games",
    "simulations",
    "depth",
    "positions",
    "opening_moves",
    "whole",
    "encoding",
    "move_seconds",
)


@dataclass(frozen=True)
class FinishedRun:
    folder: Path
    seed: int
    settings: dict[str, str]
    """Every config value but the seed, written as on the command line."""
    metrics: Figures
    curves: Curves | None
    """None if the run's history is damaged or incomplete."""
    presets: dict[str, list[str]]
    """The `key=value` settings that came from each preset, by the preset's name."""
    typed: Collection[str] = ()
    """The keys that the user overrode."""
    is_evaluation: bool = False
    """True for a result of `evaluate`, whose seed affects only the match and not the audit."""


def collect(
    roots: Iterable[Path], needs_history: bool
) -> tuple[list[FinishedRun], dict[Path, str]]:
    """Returns the finished runs, and for each folder left out the reason why."""
    folders: dict[Path, None] = {}
    for root in roots:
        if not root.is_dir():
            raise UserError(f"there is no folder {root}; name the folder of a sweep")
        marks = (
            file for name in (RESULT, CONFIG, CHECKPOINT, FAILURE_NOTE) for file in root.rglob(name)
        )
        folders |= dict.fromkeys(sorted({file.parent for file in marks}, key=_natural_order))
    if len(folders) > MAX_RUNS:
        raise UserError(f"a report takes up to {MAX_RUNS:,} runs; name a smaller folder")
    runs: dict[str, FinishedRun] = {}
    left_out = {}
    for folder in folders:
        try:
            run = _read(folder)
        except UserError as reason:
            left_out[folder] = str(reason)
        except (OSError, ValueError, LookupError, TypeError):
            left_out[folder] = f"its {RESULT} is damaged"
        else:
            # Count a repeated run once. Counting it twice would make the intervals too narrow.
            identity = f"{run.seed} {sorted(run.settings.items())}"
            if (first := runs.setdefault(identity, run)) is not run:
                left_out[folder] = f"it repeats {first.folder}, with the same settings and seed"
    counted = list(runs.values())
    damaged = [run.folder for run in counted if run.curves is None]
    # If a history is damaged, report no run's time to a goal: that run would seem to have failed.
    if damaged and not needs_history:
        words = "damaged or missing, so only the run's final figures count"
        return counted, left_out | {folder / HISTORY: words for folder in damaged}
    left_out |= dict.fromkeys(damaged, "its history is damaged or missing; copy the run again")
    return [
        replace(run, metrics=run.metrics | milestones(run.curves))
        for run in counted
        if run.curves is not None
    ], left_out


def _read(folder: Path) -> FinishedRun:
    if not (folder / RESULT).exists():
        if (note := folder / FAILURE_NOTE).exists():
            raise UserError(f"failed: {note.read_text(encoding='utf-8').strip()}")
        raise UserError("unfinished; repeat the sweep's command, or resume it")
    result = Run(folder).result
    if result["format_version"] > FORMAT_VERSION:
        raise UserError("it has a newer format; upgrade smallwits")
    if "proof/result" in result:
        raise UserError("it is a proof, which has no figures to average")
    if is_evaluation := "opponent" in result:
        settings = {key: result[key] for key in EVALUATE_KEYS if key in result}
        settings |= {key: value for key, value in result.items() if key.startswith("game.")}
        presets, given = {}, []
    else:
        config = Run(folder).read_config()
        settings, presets = {"experiment": None} | config.flat(), config.preset_settings()
        given = config.typed
        if config.earlier_budgets:  # Its rates were not those of a run that had one budget.
            settings["earlier_budgets"] = config.earlier_budgets
    metrics = {k: v for k, v in result.items() if "/" in k and isinstance(v, int | float)}
    curves = read_curves(folder)
    whole = is_evaluation or is_whole(curves, result)
    typed = {k: as_typed(_keys_sorted(v)) for k, v in settings.items() if k != "seed"}
    history = curves if whole else None
    figures = established(metrics)
    return FinishedRun(
        folder, result["seed"], typed, figures, history, presets, given, is_evaluation
    )


def _keys_sorted(value: Any) -> Any:
    """Sorts nested keys, so that equal settings compare equal whatever order they were typed in."""
    if isinstance(value, dict):
        return {key: _keys_sorted(value[key]) for key in sorted(value, key=str)}
    return [*map(_keys_sorted, value)] if isinstance(value, list) else value


def _natural_order(folder: Path) -> tuple[Path, int, str]:
    return folder.parent, len(folder.name), folder.name
