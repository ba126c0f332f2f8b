"""`report`: from a sweep to a table and plots."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from math import prod
from pathlib import Path

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from smallwits.cli.config import Job
from smallwits.errors import UserError, unknown_key
from smallwits.reporting import tables
from smallwits.reporting.collect import MAX_RUNS, collect
from smallwits.reporting.plots import plot_curves, plot_finals
from smallwits.reporting.summary import chosen_metrics, group_runs
from smallwits.training.settings import checked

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
    runs, left_out = collect(roots)
    seen = {*left_out, *(run.folder for run in runs)}
    left_out |= {f: "never started" for root in roots for f in _planned(root) if f not in seen}
    if not runs:
        example = next((f" ({folder}: {reason})" for folder, reason in left_out.items()), "")
        raise UserError(
            f"there is no finished run in {' or '.join(names)}{example}; run a sweep first"
        )

    groups = group_runs(runs)
    tags = chosen_metrics(groups, request.metrics)
    drawable = {tag for run in runs for tag in run.curves}
    if request.curve and request.curve not in drawable:
        raise unknown_key(request.curve, drawable)
    curve = request.curve or next((tag for tag in USUAL_CURVES if tag in drawable), None)
    print(tables.as_text(groups, tags, left_out))

    out = Path(request.out).expanduser() if request.out else roots[0] / "report"
    out.mkdir(parents=True, exist_ok=True)
    (out / "table.md").write_text(tables.as_markdown(groups, tags, left_out), encoding="utf-8")
    (out / "table.csv").write_text(tables.as_csv(groups, tags), encoding="utf-8")
    plot_finals(groups, tags, out / "finals.png")
    if curve:
        plot_curves(groups, curve, out / "curves.png")
    print(f"\nWrote table.md, table.csv{', curves.png' * bool(curve)} and finals.png to {out}")


def _planned(root: Path) -> Iterator[Path]:
    """The job folders that the sweeps under `root` were going to fill."""
    for plan in root.rglob("multirun.yaml"):
        # A sweep that is not a plain grid in numbered folders says nothing here.
        with suppress(HydraException, yaml.YAMLError, LookupError, TypeError):
            settings = yaml.safe_load(plan.read_bytes())["hydra"]
            if settings["sweep"]["subdir"] == "${hydra.job.num}":
                overrides = OverridesParser.create().parse_overrides(settings["overrides"]["task"])
                swept = (o.sweep_iterator() for o in overrides if o.is_discrete_sweep())
                count = prod(len(list(islice(values, MAX_RUNS))) for values in swept)
                yield from (plan.parent / str(job) for job in range(min(count, MAX_RUNS)))
