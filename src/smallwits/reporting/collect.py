"""Finds the runs under some folders, and names those that cannot be counted."""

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
class Finished:
    folder: Path
    seed: int
    settings: dict[str, str]
    """All but the seed, as a user would type them."""
    metrics: Figures
    curves: Curves | None
    """None if its history is damaged."""
    presets: dict[str, list[str]]
    """What each preset set, as `key=value`."""
    typed: Collection[str] = ()
    """The keys that the user gave."""
    is_evaluation: bool = False
    """Whether `evaluate` wrote it, so that its seed chose only the match's games."""


def collect(roots: Iterable[Path], needs_history: bool) -> tuple[list[Finished], dict[Path, str]]:
    """The finished runs, and the reason for leaving out each of the others."""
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
    runs: dict[str, Finished] = {}
    left_out = {}
    for folder in folders:
        try:
            run = _read(folder)
        except UserError as reason:
            left_out[folder] = str(reason)
        except (OSError, ValueError, LookupError, TypeError):
            left_out[folder] = f"its {RESULT} is damaged"
        else:
            # The same seed twice would make the interval look narrower than it is.
            identity = f"{run.seed} {sorted(run.settings.items())}"
            if (first := runs.setdefault(identity, run)) is not run:
                left_out[folder] = f"it repeats {first.folder}, seed and all"
    counted = list(runs.values())
    damaged = [run.folder for run in counted if run.curves is None]
    if damaged and not needs_history:  # No run gets milestones, or these would read as never.
        words = "damaged or missing, so only the run's final figures count"
        return counted, left_out | {folder / HISTORY: words for folder in damaged}
    left_out |= dict.fromkeys(damaged, "its history is damaged or missing; copy the run again")
    return [
        replace(run, metrics=run.metrics | milestones(run.curves))
        for run in counted
        if run.curves is not None
    ], left_out


def _read(folder: Path) -> Finished:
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
    metrics = {k: v for k, v in result.items() if "/" in k and isinstance(v, int | float)}
    curves = read_curves(folder)
    whole = is_evaluation or is_whole(curves, result)
    typed = {k: as_typed(_keys_sorted(v)) for k, v in settings.items() if k != "seed"}
    history = curves if whole else None
    figures = established(metrics)
    return Finished(folder, result["seed"], typed, figures, history, presets, given, is_evaluation)


def _keys_sorted(value: Any) -> Any:
    """So that a nested setting reads the same in whatever order its keys were typed."""
    if isinstance(value, dict):
        return {key: _keys_sorted(value[key]) for key in sorted(value, key=str)}
    return [*map(_keys_sorted, value)] if isinstance(value, list) else value


def _natural_order(folder: Path) -> tuple[Path, int, str]:
    return folder.parent, len(folder.name), folder.name
