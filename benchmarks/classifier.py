"""Times the published classifier against scikit-learn's, with the same settings and folds."""

import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks.measure import Comparison, seconds
from smallwits.learners.supervised.estimators import Estimator
from smallwits.training.job import learner_for

PUBLISHED_DATA = Path(__file__).parents[2] / "shared/data/tictac_multi.txt"
ITERATIONS = 200


def iterate(fit: Estimator) -> None:
    for epoch in range(ITERATIONS):
        fit.epoch(epoch, seed=0)


def comparisons() -> Iterator[Comparison]:
    if not PUBLISHED_DATA.exists():
        print(f"Skipped the classifier: {PUBLISHED_DATA} is absent.", file=sys.stderr)
        return
    warnings.simplefilter("ignore", ConvergenceWarning)  # The recipe stops at 200 iterations.
    learner = learner_for("experiment=published_classifier", f"data.path={PUBLISHED_DATA}")
    times, matches = [], []
    for fold, ours in enumerate(learner.fold_estimators):
        # Give scikit-learn the same work as ours: float32, and each distinct row once, weighted by
        # its count.
        rows, counts = ours.distinct
        same_work = *(part.numpy() for part in rows), counts.numpy()
        theirs = MLPClassifier(
            [1000], solver="lbfgs", alpha=1e-4, max_iter=ITERATIONS, random_state=fold
        )
        times.append([seconds(partial(iterate, ours)), seconds(partial(theirs.fit, *same_work))])
        features, labels = learner.examples.take(learner.folds.held_out(fold))
        guesses = (ours.predict(features) > 0.5).numpy(), theirs.predict(features.numpy())
        matches.append([100 * (guess == labels.numpy()).all(1).mean() for guess in guesses])
    for what, pairs, unit in (("one fit", times, "s"), ("exact match", matches, "%")):
        ours, theirs = map(fmean, zip(*pairs, strict=True))
        yield Comparison(f"Published classifier, {what}", ours, "scikit-learn", theirs, unit)
