import errno
import warnings
from pathlib import Path

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import smallwits
from smallwits.core.errors import UserError
from smallwits.core.metrics import Report
from smallwits.evaluation import Auditor
from smallwits.games.connect4.threats import Threats
from smallwits.optim import Muon
from smallwits.runtime.devices import has_fast_bfloat16
from smallwits.runtime.memory import memory_errors
from smallwits.runtime.seeds import seeded_generator
from smallwits.training.job import learner_for
from smallwits.training.writer import is_locked, locked
from tests.training import gpu_check
from tests.training.gpu_check import RECIPES, Recipe
from tests.training.simulated_gpu import simulated_gpu

LEARNERS = {path.stem for path in (Path(__file__).parents[2] / "conf/learner").glob("*.yaml")}
SMALLER = {
    "td": "learner.updates_per_round=2",
    "refutation": "learner.walk_every=20",
    "alphazero": "learner.simulations=1",
}
pytestmark = pytest.mark.filterwarnings("ignore:for .* copying from a non-meta parameter")


class Operations(TorchDispatchMode):
    """Records each operation that runs, and its result."""

    def __enter__(self):
        super().__enter__()
        self.seen = []
        return self.seen

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.seen.append((func, result := func(*args, **kwargs or {})))
        return result


def with_gpus(monkeypatch, count):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setattr(torch.mps, "device_count", lambda: count)


@pytest.mark.parametrize(
    ("device", "gpus", "words"),
    [
        ("mps", 0, "finds none; use device=cpu"),
        ("cuda:2", 2, "finds 2; use device=cpu"),
        ("cuda:", 1, "choose cpu, cuda, cuda:N or mps"),
        ("mps:1", 1, "choose cpu, cuda, cuda:N or mps"),
    ],
)
def test_a_device_that_is_not_there_gets_one_line(refusal, monkeypatch, device, gpus, words):
    with_gpus(monkeypatch, gpus)
    assert words in refusal("train", f"device='{device}'")


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_that_cannot_compute_gets_one_line(refusal, monkeypatch, recwarn, tmp_path, device):
    def ones(*shape, device):
        warnings.warn("Found GPU0, which is of compute capability 7.0", stacklevel=1)
        raise RuntimeError("no kernel image is available\nFor debugging consider ...")

    with_gpus(monkeypatch, 1)
    monkeypatch.setattr(torch, "ones", ones)
    assert "(no kernel image is available); use device=cpu" in refusal("train", f"device={device}")
    assert not [warning for warning in recwarn if "GPU0" in str(warning.message)]
    assert not list(tmp_path.rglob("config.yaml"))


def test_a_full_apple_gpu_gets_one_line():
    with pytest.raises(UserError, match="out of memory; use a smaller"), memory_errors():
        raise RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB)")


@pytest.mark.parametrize("name", sorted(LEARNERS - RECIPES.keys()))
def test_a_learner_that_gpu_check_leaves_out_refuses_a_gpu(name):
    model = ["model=matchbox"] if name == "beads" else []
    with simulated_gpu() as device, pytest.raises(UserError, match="on the CPU"):
        learner_for(f"learner={name}", *model, f"device={device}")


@pytest.mark.parametrize("name", ["td", "online_td", "refutation"])
def test_ntuples_refuse_a_gpu(name):
    with simulated_gpu() as device, pytest.raises(UserError, match="ntuple is updated only on"):
        learner_for("model=ntuple", f"learner={name}", f"device={device}")


@pytest.mark.parametrize(
    "fault",
    [
        lambda there: there.double(),
        lambda there: there + torch.ones(2),
        lambda there: torch.ones(2)[there.long()],
        lambda there: there.numpy(),
        lambda there: torch.rand(2, generator=seeded_generator(0, device=there.device)),
        lambda there: there.multinomial(1, generator=seeded_generator(0, device="cpu")),
    ],
)
def test_the_simulated_gpu_refuses_what_a_real_one_does(fault):
    with simulated_gpu() as device:
        there = torch.ones(2, device=device)
        assert (there + there).tolist() == [2, 2]
        with pytest.raises((AssertionError, RuntimeError, TypeError)):
            fault(there)


@pytest.mark.slow
@pytest.mark.parametrize("title", RECIPES)
def test_a_run_moves_between_a_simulated_gpu_and_the_cpu(monkeypatch, tmp_path, title):
    def ask_once(auditor, agent):  # The simulation is too slow for a whole audit of each recipe.
        return {"asked": agent.policy(agent.game.initial(1, "cpu")).numpy().sum().item()}

    recipe, folder, budgets = RECIPES[title], tmp_path / "run", (1, 2, 3)
    if title != "td":
        monkeypatch.setattr(Auditor, "measure", ask_once)
        monkeypatch.setattr(Auditor, "report", lambda *_: Report({}, ""))
    if recipe.unit == "games":
        family = title.partition(",")[0]
        keys = f"{recipe.keys} learner.parallel_games=20 {SMALLER.get(family, '')}"
        recipe, budgets = recipe._replace(keys=keys), (10, 30, 50)  # Each stops inside a round.
    gpu_check.train(recipe, folder, "cpu", budgets[0])
    with simulated_gpu() as device:
        gpu_check.train(recipe, folder, device, budgets[1])
    gpu_check.train(recipe, folder, "cpu", budgets[2])


@pytest.mark.slow
def test_gpu_check_prints_speeds_and_goes_on_after_a_failure(capsys):
    recipes = {"frozen": Recipe("learner=ppo optimizer.lr=0", 500), "td": Recipe("", 2000)}
    with pytest.raises(SystemExit, match=r"these failed: frozen$"):
        gpu_check.main("cpu", recipes)
    title, unit, speed, cpu_speed, _, loss, cpu_loss = capsys.readouterr().out.split()[-7:]
    assert (title, unit, loss) == ("td", "games", cpu_loss)
    assert min(float(it.replace(",", "")) for it in (speed, cpu_speed)) > 0


def test_gpu_check_without_a_gpu_says_so(monkeypatch):
    with_gpus(monkeypatch, 0)
    with pytest.raises(SystemExit, match="finds no GPU"):
        gpu_check.main()


@pytest.mark.parametrize("size", [1, 2, 3, 4, 11, 19])
def test_hex_has_the_same_winner_off_the_cpu(size):
    game, generator = smallwits.make_game("hex", size=size), torch.Generator().manual_seed(0)
    draws = torch.rand(3000, size * size, generator=generator)
    empty = torch.linspace(0, 0.3, len(draws))[:, None]
    boards = ((draws - 0.5).sign() * ((draws - 0.5).abs() > empty / 2)).to(torch.int8)
    expected = game.outcome(boards)
    assert expected.unique().tolist() == [-1, 0, 1]
    with simulated_gpu() as device:
        assert torch.equal(game.outcome(boards.to(device)).cpu(), expected)


def test_hex_off_the_cpu_reads_nothing_back_and_takes_few_operations():
    game = smallwits.make_game("hex", size=11)
    with Operations() as seen:
        game.outcome(game.initial(4, "meta"))  # "meta" holds no data, so a read would fail.
    assert sum(not func.is_view for func, _ in seen) < 250


def test_threats_are_encoded_without_a_copy_to_the_device(monkeypatch):
    encoding = Threats(game := smallwits.make_game("connect4"))
    first = encoding(state := game.parse("4453"))
    monkeypatch.delattr(torch, "tensor")
    assert torch.equal(encoding(state), first)


@pytest.mark.parametrize(
    ("features", "dtype"),
    [
        ({"avx2": True, "avx512_f": True, "avx512_bf16": False}, torch.float32),
        ({"avx512_bf16": True}, torch.bfloat16),
        ({"amx_bf16": True}, torch.bfloat16),
    ],
)
def test_muon_uses_bfloat16_only_where_the_processor_has_it(monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    weights = torch.nn.Parameter(torch.zeros(4, 6))
    weights.grad = torch.eye(4, 6)
    with Operations() as seen:
        Muon([weights], lr=0.1, momentum=0.9).step()
    assert {out.dtype for func, out in seen if func is torch.ops.aten.addmm.default} == {dtype}


@pytest.mark.parametrize(("capability", "is_fast"), [((7, 5), False), ((8, 0), True)])
def test_nvidia_has_bfloat16_from_ampere_on(monkeypatch, capability, is_fast):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert has_fast_bfloat16(torch.device("cuda")) == is_fast


def test_a_run_is_locked_on_a_file_system_without_flock(monkeypatch, tmp_path):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    with warnings.catch_warnings(action="ignore"):
        with locked(tmp_path):
            assert is_locked(tmp_path)
        assert not is_locked(tmp_path)
