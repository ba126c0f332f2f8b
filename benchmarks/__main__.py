"""python -m benchmarks [NAME ...]: prints the table of benchmarks/results.md."""

import sys
from importlib import import_module

import scipy.linalg  # noqa: F401  # Loads SciPy's BLAS, so that its threads can be limited.
import torch
from threadpoolctl import threadpool_limits

from smallwits.core.errors import one_of

NAMES = [
    "value_net",
    "matchbox",
    "model_free",
    "classifier",
    "reading",
    "cribbage",
    "random_play",
    "search",
    "tables",
    "extensive",
    "large_games",
    "scaling",
    "sweep",
    "league",
]


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"error: there is no benchmark {min(unknown)}; choose {one_of(NAMES)}")
    torch.set_num_threads(1)
    threadpool_limits(1)
    print("| What | smallwits | Peer | Peer's figure | Ratio (higher is better) |")
    print("|---|---|---|---|---|")
    for name in names or NAMES:
        for comparison in import_module(f"benchmarks.{name}").comparisons():
            print(comparison, flush=True)


main(sys.argv[1:])
