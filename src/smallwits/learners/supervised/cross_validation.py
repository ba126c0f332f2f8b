"""The report of a cross-validation: each metric's mean over the folds, with its interval."""

from collections.abc import Sequence

from smallwits.core.metrics import Metrics, Report
from smallwits.data.folds import Folds
from smallwits.evaluation.intervals import mean_interval


def cross_validation_report(
    folds: Folds, accuracies: Sequence[Metrics], losses: Sequence[float]
) -> Report:
    """`accuracies` and `losses` have one entry for each fold, measured on its held-out rows."""
    rows = len(folds.fold_of_row)
    metrics = {"cv/leaked_rows": folds.leaked_rows, **mean_interval(losses).metrics("cv/loss")}
    lines = [f"Cross-validation in {folds.count} folds by {folds.by}, with 95% intervals"]
    for name in accuracies[0]:
        estimate = mean_interval([fold[name] for fold in accuracies]).within(0, 1)
        metrics |= estimate.metrics(f"cv/{name}")
        lines.append(f"  {name.replace('_', ' '):<18}{estimate}")
    lines += [
        f"  {'loss':<18}{metrics['cv/loss']:.4g}",
        f"  {folds.leaked_rows:,} of the {rows:,} test rows ({folds.leaked_rows / rows:.1%})"
        " also occurred in training.",
    ]
    return Report(metrics, "\n".join(lines))
