import pytest
import torch
from torch.optim import SGD
from torch.optim.lr_scheduler import CosineAnnealingLR, LinearLR

from smallwits.optim import Cosine, Linear, Schedule


def torchs_factors(scheduler, steps):
    optimizer = SGD([torch.zeros(1, requires_grad=True)], lr=1)
    schedule, factors = scheduler(optimizer), []
    for _ in range(steps):
        factors.append(schedule.get_last_lr()[0])
        optimizer.step()
        schedule.step()
    return factors


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(Cosine, lambda it: CosineAnnealingLR(it, 20)), (Linear, lambda it: LinearLR(it, 1, 0, 20))],
)
def test_a_round_gets_the_rate_that_torch_has_at_its_middle(ours, theirs):
    factors = [ours(run_budget=1000).factor(start, start + 100) for start in range(0, 1000, 100)]
    assert factors == pytest.approx(torchs_factors(theirs, 20)[1::2])


def test_the_decay_starts_where_the_warm_up_ends():
    factors = [Linear(10, warmup=0.2).factor(epoch, epoch + 1) for epoch in range(4)]
    assert factors == pytest.approx([1 / 4, 3 / 4, 15 / 16, 13 / 16])
    assert Schedule(10, warmup=0.2).factor(9, 10) == 1


def test_a_budget_shorter_than_a_round_still_learns():
    assert Cosine(run_budget=100).factor(0, 1000) == pytest.approx(0.5)
