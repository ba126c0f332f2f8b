"""`make gpu-check`: trains each learner on the GPU, resumes it on the CPU, and compares speeds.

It takes the first GPU that PyTorch finds, or the device that is named, as in `ARGS=cuda:1`.
"""

import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

import torch

import smallwits
from smallwits.core.errors import UserError
from smallwits.runtime.devices import check_device
from smallwits.training.run import Run


class Recipe(NamedTuple):
    keys: str
    budget: int
    """How many games or epochs are timed."""
    unit: str = "games"


BATCHES = "learner.parallel_games=500 learner.batch_size=256"  # No GPU suits single updates.
SEARCH = "model=policy_value_net learner.parallel_games=200 player.simulations=4"
RECIPES = {
    "td": Recipe("learner=td", 20_000),
    "td, Connect Four": Recipe("learner=td game=connect4 encoding=threats", 2000),
    "td, Hex 7x7": Recipe("learner=td game=hex game.size=7 learner.parallel_games=200", 400),
    "online_td": Recipe(f"learner=online_td {BATCHES}", 5000),
    "monte_carlo": Recipe(f"learner=monte_carlo {BATCHES}", 10_000),
    "refutation": Recipe(
        f"learner=refutation model=value_net learner.walk_every=500 {BATCHES}", 2000
    ),
    "dqn": Recipe("learner=dqn", 5000),
    "ppo": Recipe("learner=ppo", 10_000),
    "reinforce": Recipe("learner=reinforce", 10_000),
    "mirror_descent": Recipe(
        "learner=mirror_descent learner.parallel_games=500 learner.updates_per_round=5", 5000
    ),
    "alphazero": Recipe(SEARCH, 600),
    "alphazero, Connect Four, Muon": Recipe(
        f"{SEARCH} game=connect4 optimizer=muon learner.simulations=8"
        " evaluator.probe_simulations=4",
        200,
    ),
    "supervised": Recipe("model=mlp_1000", 5, "epochs"),
    "supervised, L-BFGS": Recipe("model=linear optimizer=lbfgs", 10, "epochs"),
    "supervised, cribbage": Recipe(
        "game=cribbage data.rows=20000 evaluator.games=100 evaluator.probe_games=100", 5, "epochs"
    ),
}
ROW = "{:<31}{:<8}{:>12}{:>12}{:>8}{:>12}{:>12}"


def train(recipe, folder, device, budget):
    """Starts or resumes the run, and checks that the weights moved. Returns its result."""
    keys, before = [f"device={device}", f"{recipe.unit}={budget}"], None
    if folder.exists():
        before = weights(Run(folder))
        run = smallwits.train(f"resume={folder}", *keys, quiet=True)
    else:
        run = smallwits.train(*recipe.keys.split(), *keys, folder=folder, quiet=True)
    assert (run.result["device"], run.result[f"train/{recipe.unit}"]) == (device, budget)
    assert before is None or not torch.equal(weights(run), before), "the weights did not change"
    return run.result


def weights(run):
    return torch.cat([part.flatten() for part in run.learner().network_state().values()])


def measure(recipe, folder, device):
    """The games or epochs a second, and the last loss."""
    start = max(1, recipe.budget // 10)  # These are not timed: a GPU first loads its kernels.
    first = train(recipe, folder, device, start)
    last = train(recipe, folder, device, start + recipe.budget)
    return recipe.budget / (last["train/seconds"] - first["train/seconds"]), last["train/loss"]


def check(recipe, folder, device):
    """The cells of the recipe's row in the table."""
    cpu_speed, cpu_loss = measure(recipe, folder / "cpu", "cpu")
    speed, loss = measure(recipe, folder / "device", device)
    train(recipe, folder / "device", "cpu", recipe.budget + 2 * max(1, recipe.budget // 10))
    speeds = f"{speed:,.1f}", f"{cpu_speed:,.1f}", f"{speed / cpu_speed:.2f}"
    return recipe.unit, *speeds, f"{loss:.4f}", f"{cpu_loss:.4f}"


def main(device=None, recipes=RECIPES):
    if device is None:
        if not (torch.cuda.device_count() or torch.mps.device_count()):
            sys.exit(f"error: PyTorch {torch.__version__} finds no GPU; to try this, add ARGS=cpu")
        device = "cuda" if torch.cuda.device_count() else "mps"
    try:
        check_device(device)
    except UserError as error:
        sys.exit(f"error: {error}")
    name = torch.cuda.get_device_name(device) if device.startswith("cuda") else device
    print(f"PyTorch {torch.__version__} on {name}, beside one thread of the CPU")
    print(ROW.format("", "", f"{device} /s", "cpu /s", "ratio", f"{device} loss", "cpu loss"))
    failed = []
    for title, recipe in recipes.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(ROW.format(title, *check(recipe, Path(folder), device)), flush=True)
            except Exception:  # Go on, so that one run shows every failure.
                traceback.print_exc()
                print(f"{title:<31}failed", flush=True)
                failed.append(title)
    if failed:
        sys.exit(f"error: these failed: {'; '.join(failed)}")
    print(f"Each trained on {device} and resumed on the CPU.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
