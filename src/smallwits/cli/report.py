"""`report`: summarises a sweep's runs in a table and plots."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.core.errors import UserError, unknown_key
from smallwits.reporting.collect import MAX_RUNS, collect
from smallwits.reporting.comparison import compare
from smallwits.reporting.milestones import MILESTONES
from smallwits.reporting.plots import plot_curves, plot_finals
from smallwits.reporting.summary import chosen_metrics, group_runs
from smallwits.reporting.tables import Tables
from smallwits.training.history import SECONDS
from smallwits.training.sweep_plan import planned_folders

USUAL_CURVES = ("cv/exact_match", "audit/mistakes", "positions/alone", "probe/net", "train/loss")


@dataclass
class ReportSettings:
    runs: str | list[str] | None
    metrics: list[str] | None
    curve: str | None
    against: Literal["games", "seconds"]
    baseline: str | None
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
    runs, left_out = collect(
        roots, needs_history=any(t in MILESTONES for t in settings.metrics or ())
    )
    seen = {*left_out, *(run.folder for run in runs)}
    planned = (folder for root in roots for folder in planned_folders(root, MAX_RUNS))
    left_out |= {folder: "never started" for folder in planned if folder not in seen}
    if not runs:
        example = next((f" ({folder}: {reason})" for folder, reason in left_out.items()), "")
        fix = example or "; run a sweep first"
        raise UserError(f"there is no finished run in {' or '.join(names)}{fix}")

    groups = group_runs(runs)
    tags = chosen_metrics(groups, settings.metrics)
    drawable = {tag for run in runs for tag in run.curves or ()}
    if settings.curve and settings.curve not in drawable:
        raise unknown_key(settings.curve, drawable)
    # A large game is audited only at the end, and a single point makes no curve.
    lasting = {tag for run in runs for tag, points in (run.curves or {}).items() if len(points) > 1}
    usual = (tag for known in (lasting, drawable) for tag in USUAL_CURVES if tag in known)
    curve = settings.curve or next(usual, None)
    by_seconds = settings.against == "seconds"
    if by_seconds and SECONDS not in lasting:
        raise UserError("these runs did not record their seconds; leave against= out")
    # Intervals widen with the number of comparisons, so by default only one metric is compared.
    counts = [tag for tag in tags if not any((s := g.summary(tag)) and s.is_share for g in groups)]
    compared = tags if settings.metrics else (counts or tags)[:1]
    tables = Tables(groups, tags, compare(groups, compared, settings.baseline), left_out)
    print(tables.as_text())

    out = Path(settings.out).expanduser() if settings.out else roots[0] / "report"
    out.mkdir(parents=True, exist_ok=True)
    (out / "table.md").write_text(tables.as_markdown(), encoding="utf-8")
    for name, csv in (sheets := tables.as_csv()).items():
        (out / name).write_bytes(csv)
    finals, curves = (
        [out / f"{name}.{kind}" for kind in settings.formats] for name in ("finals", "curves")
    )
    plot_finals(groups, tags, finals)
    if curve:
        plot_curves(groups, curve, by_seconds, curves)
    pictures = (path.name for path in (*finals, *(curves if curve else ())))
    print(f"\nWrote {', '.join(['table.md', *sheets, *pictures])} to {out}")
