"""python -m tests.release.same_weights COMMIT: trains each learner here and at that commit.

Weights depend on the processor, so both sides must run on one machine. It takes a few minutes.
AlphaZero is left out: it asks its network in other batches than release 1, so it rounds otherwise.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.release import extract
from tests.runs import assert_same, stored

ROOT = Path(__file__).parents[2]
SHORT_MATCH = "evaluator.games=20 evaluator.probe_games=10"
RECIPES = [
    "games=20000",
    "learner=monte_carlo games=5000",
    "experiment=published_value_net games=5000",
    "experiment=large_batch games=10000",
    "model=matchbox games=50000",
    "experiment=menace",
    "model=mlp_1000 epochs=3 folds=2",
    "experiment=published_classifier epochs=5 folds=null",
    "game=connect4 games=1000",
    f"game=cribbage data.rows=20000 epochs=2 {SHORT_MATCH}",
    f"game=cribbage model=peg_net data.deals=300 epochs=2 {SHORT_MATCH}",
]
OLD_TD = (
    "learner.parallel_games=500 learner.exploration=0.8 learner.update_per_error=6"
    " learner.error_tolerance=0 learner.td_lambda=0"
)
OLD_DEFAULTS = {
    "games=20000": OLD_TD,
    "learner=monte_carlo games=5000": "learner.parallel_games=500",
    "experiment=published_value_net games=5000": "learner.parallel_games=500",
}
"""What a recipe needs today to be the release's, as docs/config.md gives it."""
TRAIN = """import sys, smallwits
for number, recipe in enumerate(sys.argv[2:]):
    smallwits.train(*recipe.split(), "seed=7", folder=f"{sys.argv[1]}/{number}")"""


def train_all(checkout, folder, recipes):
    command = [sys.executable, "-c", TRAIN, folder, *recipes]
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return [stored(folder / str(number))["learner"] for number in range(len(RECIPES))]


def main(commit):
    with TemporaryDirectory() as name:
        scratch = Path(name)
        extract(commit, scratch / "release")
        then = train_all(scratch / "release", scratch / "then", RECIPES)
        recipes = [f"{recipe} {OLD_DEFAULTS.get(recipe, '')}" for recipe in RECIPES]
        now = train_all(ROOT, scratch / "now", recipes)
    for recipe, theirs, ours in zip(RECIPES, then, now, strict=True):
        print(recipe, end=": ", flush=True)
        assert_same(theirs, ours)
        print("the same, bit for bit")


if __name__ == "__main__":
    main(sys.argv[1])
