"""Describes a run's state and curves for the Train page, whichever process is training it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from smallwits.config.run_config import RunConfig, as_typed
from smallwits.core.game import seat_name
from smallwits.training.history import Curves, read_curves
from smallwits.training.run import Run
from smallwits.training.writer import is_locked
from smallwits.web.catalogue import id_of
from smallwits.web.learners import description_of
from smallwits.web.processes import TrainingProcess
from smallwits.web.runs import config_of, modified_at

POINTS_DRAWN = 200
CURVE_TAGS = {
    "x_wins": "selfplay/x_win_rate",
    "o_wins": "selfplay/o_win_rate",
    "ties": "selfplay/tie_rate",
    "mistakes": "audit/mistakes",
    "sampled_mistakes": "positions/alone",
}
HIDDEN_KEYS = ("epochs", "folds", "folds_by", "threads", "compiled", "device", "evaluator")


def status_of(folder: Path, process: TrainingProcess | None) -> dict[str, Any]:
    run, process = Run(folder), (process if process and process.is_latest() else None)
    # Read the state before the curves. In the other order, a run could finish in between and be
    # shown as finished with its last points missing.
    state = process.state if process else "unfinished"
    if elsewhere := state != "running" and is_locked(folder):
        state, process = "running", None
    curves, config = read_curves(folder), None
    unit = "epochs" if "train/epochs" in curves else "games"
    done = max(curves.get(f"train/{unit}", [0]))
    if run.checkpoint_path.exists():
        config = config_of(folder)
        if state != "running":
            done = _saved_progress(folder, modified_at(run.checkpoint_path))
    budget = process.budget if process else _budget(config, unit) if config else done
    if state == "unfinished" and (run.result_path.exists() or (config and done == budget)):
        state = "finished"
    return {
        "state": state,
        "elsewhere": elsewhere,
        "failure": process.failure() if process and state == "failed" else None,
        "playable": run.checkpoint_path.exists(),
        "learner": config.choices.get("learner") if config else None,
        "title": description_of(config).title if config else "",
        "game": id_of(config.game) if config else None,
        "unit": unit,
        "games": done,
        # A learner may finish before its budget is spent, for example once it is proved optimal.
        "budget": done if state == "finished" else budget,
        "settings": _settings(config) if config else {},
        **_verdict(curves, unit, done),
        "curves": {name: _thinned(curves.get(tag, {})) for name, tag in CURVE_TAGS.items()},
    }


@lru_cache(maxsize=64)
def _saved_progress(folder: Path, saved_at: int) -> int:
    return Run(folder).progress()[0]


def _budget(config: RunConfig, unit: str) -> int:
    return config.epochs if unit == "epochs" else config.games


def _settings(config: RunConfig) -> dict[str, str]:
    values = config.flat()
    keys = (key for key in values if not key.endswith("_target_") and key not in HIDDEN_KEYS)
    # List the keys that the user overrode first.
    return {key: as_typed(values[key]) for key in sorted(keys, key=lambda k: k not in config.typed)}


def _verdict(curves: Curves, unit: str, done: int) -> dict[str, Any]:
    """That of the latest audit of a board game, which judges the agent as it really plays."""
    step = max(curves.get("audit/optimal", {}), default=None)
    if step != max(curves.get(f"train/{unit}", [0])) or "audit/mistakes" not in curves:
        return {"verdict": "", "optimal": None}
    optimal = bool(curves["audit/optimal"][step])
    if value := curves.get("audit/game_value", {}).get(step):
        verdict = f"As {seat_name(value)} it {'always wins' if optimal else 'does not always win'}"
    else:
        verdict = "It cannot be beaten" if optimal else "It can be beaten"
    when = "" if step == done else f" (at {step:,} {unit})"
    return {"verdict": f"{verdict}{when}.", "optimal": optimal}


def _thinned(curve: dict[int, float]) -> list[tuple[int, float]]:
    """At most POINTS_DRAWN evenly spaced points of the curve, always including the latest."""
    return sorted(curve.items(), reverse=True)[:: len(curve) // POINTS_DRAWN + 1][::-1]
