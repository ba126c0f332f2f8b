"""How a run stands, whoever is training it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from smallwits.config.run_config import RunConfig, as_typed
from smallwits.training.history import Curves, read_curves
from smallwits.training.run import Run
from smallwits.training.writer import is_locked
from smallwits.web.catalogue import id_of
from smallwits.web.jobs import Job
from smallwits.web.runs import config_of, version

POINTS_DRAWN = 200
DRAWN = {
    "x_wins": "selfplay/x_win_rate",
    "o_wins": "selfplay/o_win_rate",
    "ties": "selfplay/tie_rate",
    "mistakes": "audit/mistakes",
    "losing_lines_x": "audit/losing_lines_x",
    "losing_lines_o": "audit/losing_lines_o",
    "sampled_mistakes": "positions/alone",
}
BESIDE_THE_POINT = ("epochs", "folds", "folds_by", "threads", "compiled", "device", "evaluator")


def status_of(folder: Path, job: Job | None) -> dict[str, Any]:
    run, job = Run(folder), (job if job and job.is_latest() else None)
    # The state is read first, so that a finished run is never shown with curves cut short.
    state = job.state if job else "unfinished"
    if elsewhere := state != "running" and is_locked(folder):
        state, job = "running", None
    curves, config = read_curves(folder), None
    unit = "epochs" if "train/epochs" in curves else "games"
    done = max(curves.get(f"train/{unit}", [0]))
    if run.checkpoint_path.exists():
        config = config_of(folder)
        done = done if state == "running" else _saved(folder, unit, version(run.checkpoint_path))
    budget = job.budget if job else getattr(config, unit, done)
    if state == "unfinished" and (run.result_path.exists() or (config and done == budget)):
        state = "finished"
    return {
        "state": state,
        "elsewhere": elsewhere,
        "failure": job.failure() if job and state == "failed" else None,
        "playable": run.checkpoint_path.exists(),
        "game": id_of(config.game) if config else None,
        "unit": unit,
        "games": done,
        "budget": done if state == "finished" else budget,  # A learner may finish early.
        "settings": _settings(config) if config else {},
        "verdict": _verdict(curves, unit),
        "curves": {name: _thinned(curves.get(tag, {})) for name, tag in DRAWN.items()},
    }


@lru_cache(maxsize=64)
def _saved(folder: Path, unit: str, version: int) -> int:
    """A run that was stopped has saved more than it has audited."""
    run = Run(folder)
    trainer = run.load().trainer
    with run.restoring():
        audited = trainer["latest"].get(f"train/{unit}")
        return 0 if audited is None else int(audited + trainer["window_units"])


def _settings(config: RunConfig) -> dict[str, str]:
    values = config.flat()
    keys = (key for key in values if not key.endswith("_target_") and key not in BESIDE_THE_POINT)
    # What the person chose comes first.
    return {key: as_typed(values[key]) for key in sorted(keys, key=lambda k: k not in config.typed)}


def _verdict(curves: Curves, unit: str) -> str:
    step = max(curves.get("audit/optimal", {}), default=None)
    if step is None or step != max(curves.get(f"train/{unit}", {}), default=None):
        return ""
    latest = {tag.removeprefix("audit/"): curve.get(step, 0) for tag, curve in curves.items()}
    drawn = not latest.get("game_value")
    if not latest["optimal"]:
        verdict = "it can be beaten" if drawn else "it does not always win when it could"
    else:
        verdict = f"its best moves {'cannot be beaten' if drawn else 'always win when they can'}"
        if latest.get("nash_conv", 0) > 1e-9:
            verdict += ", but it does not always play them"
    return f"At its latest audit {verdict}."


def _thinned(curve: dict[int, float]) -> list[tuple[int, float]]:
    """Evenly spaced points, always with the latest."""
    return sorted(curve.items(), reverse=True)[:: len(curve) // POINTS_DRAWN + 1][::-1]
