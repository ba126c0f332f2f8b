"""`report`: from a sweep to a table and plots."""

from dataclasses import dataclass
from pathlib import Path

from smallwits.config.checks import checked
from smallwits.config.compose import Job
from smallwits.config.sweep_plan import planned_folders
from smallwits.core.errors import UserError, unknown_key
from smallwits.reporting import tables
from smallwits.reporting.collect import MAX_RUNS, collect
from smallwits.reporting.milestones import MILESTONES
from smallwits.reporting.plots import plot_curves, plot_finals
from smallwits.reporting.summary import chosen_metrics, group_runs

USUAL_CURVES = ("cv/exact_match", "audit/mistakes", "positions/alone", "probe/net", "train/loss")


@dataclass
class Request:
    runs: str | list[str] | None
    metrics: list[str] | None
    curve: str | None
    out: str | None


def job(job: Job) -> None:
    request = Request(**checked(Request, {k: v for k, v in job.values.items() if k != "trust"}))
    if not request.runs:
        raise UserError("there is nothing to report on; name a sweep's folder with runs=FOLDER")
    names = [request.runs] if isinstance(request.runs, str) else request.runs
    roots = [Path(name).expanduser() for name in names]
    runs, left_out = collect(
        roots, needs_history=any(t in MILESTONES for t in request.metrics or ())
    )
    seen = {*left_out, *(run.folder for run in runs)}
    planned = (folder for root in roots for folder in planned_folders(root, MAX_RUNS))
    left_out |= {folder: "never started" for folder in planned if folder not in seen}
    if not runs:
        example = next((f" ({folder}: {reason})" for folder, reason in left_out.items()), "")
        fix = example or "; run a sweep first"
        raise UserError(f"there is no finished run in {' or '.join(names)}{fix}")

    groups = group_runs(runs)
    tags = chosen_metrics(groups, request.metrics)
    drawable = {tag for run in runs for tag in run.curves or ()}
    if request.curve and request.curve not in drawable:
        raise unknown_key(request.curve, drawable)
    # A large table is audited whole only at the end, which makes no curve.
    lasting = {tag for run in runs for tag, points in (run.curves or {}).items() if len(points) > 1}
    usual = (tag for known in (lasting, drawable) for tag in USUAL_CURVES if tag in known)
    curve = request.curve or next(usual, None)
    print(tables.as_text(groups, tags, left_out))

    out = Path(request.out).expanduser() if request.out else roots[0] / "report"
    out.mkdir(parents=True, exist_ok=True)
    (out / "table.md").write_text(tables.as_markdown(groups, tags, left_out), encoding="utf-8")
    csv = tables.as_csv(groups, tags)
    # Excel needs a byte-order mark for accents. Without any, it would only trouble other readers.
    (out / "table.csv").write_text(csv, encoding="utf-8" if csv.isascii() else "utf-8-sig")
    plot_finals(groups, tags, out / "finals.png")
    if curve:
        plot_curves(groups, curve, out / "curves.png")
    files = "table.md, table.csv, curves.png" if curve else "table.md, table.csv"
    print(f"\nWrote {files} and finals.png to {out}")
