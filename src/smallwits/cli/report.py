"""`report`: summarises a sweep's runs in tables and plots."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.core.errors import UserError, unknown_key
from smallwits.reporting.collect import MAX_RUNS, FinishedRun, collect
from smallwits.reporting.comparison import compare
from smallwits.reporting.csv_files import csv_files
from smallwits.reporting.effects import main_effects
from smallwits.reporting.labels import checked_labels
from smallwits.reporting.latex import as_latex
from smallwits.reporting.milestones import MILESTONES
from smallwits.reporting.plots import plot_curves, plot_finals
from smallwits.reporting.summary import Group, chosen_metrics, group_runs
from smallwits.reporting.tables import tables_of
from smallwits.reporting.text import as_markdown, as_text
from smallwits.training.history import SECONDS
from smallwits.training.sweep_plan import planned_folders

USUAL_CURVES = (
    "cv/exact_match",
    "audit/mistakes",
    "positions/alone",
    "audit/nash_conv",
    "probe/net",
    "train/loss",
)


@dataclass
class ReportSettings:
    runs: str | list[str] | None
    metrics: list[str] | None
    curve: str | None
    against: Literal["games", "seconds"]
    baseline: str | None
    labels: dict[Any, str] | None  # Hydra reads a name such as 0.1 or true as a number or a bool.
    formats: list[Literal["png", "svg", "pdf"]]
    out: str | None


def job(job: Job) -> None:
    settings = ReportSettings(
        **checked(ReportSettings, {k: v for k, v in job.values.items() if k != "trust"})
    )
    if not settings.runs:
        raise UserError("there is nothing to report on; name a sweep's folder with runs=FOLDER")
    names = [settings.runs] if isinstance(settings.runs, str) else settings.runs
    roots = [Path(name).expanduser() for name in names]
    runs, left_out = _runs(
        roots, needs_history=any(t in MILESTONES for t in settings.metrics or ())
    )
    groups = group_runs(runs)
    tags = chosen_metrics(groups, settings.metrics)
    by_seconds = settings.against == "seconds"
    curve = _chosen_curve(runs, settings.curve, by_seconds)
    labels = checked_labels(settings.labels or {}, groups, [*tags, curve] if curve else tags)

    # Intervals widen with the number of comparisons, so by default only one metric is compared.
    compared = tags if settings.metrics else (_means(groups, tags) or tags)[:1]
    differences = compare(groups, compared, settings.baseline)
    effects = main_effects(groups, compared)
    tables = tables_of(groups, tags, differences, effects, labels)
    notes = [f"{folder}: {reason}" for folder, reason in left_out.items()]
    print(as_text(tables, notes))

    files = {
        "table.md": as_markdown(tables, notes).encode(),
        "table.tex": as_latex(tables, notes, sweep=roots[0].resolve().name).encode(),
        **csv_files(groups, tags, differences, effects),
    }
    out = Path(settings.out).expanduser() if settings.out else roots[0] / "report"
    out.mkdir(parents=True, exist_ok=True)
    for name, contents in files.items():
        (out / name).write_bytes(contents)
    finals, curves = (
        [out / f"{name}.{kind}" for kind in settings.formats] for name in ("finals", "curves")
    )
    plot_finals(groups, tags, labels, finals)
    if curve:
        plot_curves(groups, curve, by_seconds, labels, curves)
    pictures = (path.name for path in (*finals, *(curves if curve else ())))
    print(f"\nWrote {', '.join([*files, *pictures])} to {out}")


def _runs(roots: list[Path], needs_history: bool) -> tuple[list[FinishedRun], dict[Path, str]]:
    """The finished runs, of which there is at least one, and why each other job is left out."""
    runs, left_out = collect(roots, needs_history)
    seen = {*left_out, *(run.folder for run in runs)}
    planned = (folder for root in roots for folder in planned_folders(root, MAX_RUNS))
    left_out |= {folder: "never started" for folder in planned if folder not in seen}
    if not runs:
        example = next((f" ({folder}: {reason})" for folder, reason in left_out.items()), "")
        fix = example or "; run a sweep first"
        raise UserError(f"there is no finished run in {' or '.join(map(str, roots))}{fix}")
    return runs, left_out


def _chosen_curve(runs: list[FinishedRun], asked: str | None, by_seconds: bool) -> str | None:
    drawable = {tag for run in runs for tag in run.curves or ()}
    if asked and asked not in drawable:
        raise unknown_key(asked, drawable)
    # A large game is audited only at the end, and a single point makes no curve.
    lasting = {tag for run in runs for tag, points in (run.curves or {}).items() if len(points) > 1}
    if by_seconds and SECONDS not in lasting:
        raise UserError("these runs did not record their seconds; leave against= out")
    usual = (tag for known in (lasting, drawable) for tag in USUAL_CURVES if tag in known)
    return asked or next(usual, None)


def _means(groups: list[Group], tags: list[str]) -> list[str]:
    """The metrics that are not shares of runs."""
    return [tag for tag in tags if not any((s := g.summary(tag)) and s.is_share for g in groups)]
