"""The n-tuple network, its encodings, and its two updates: Adagrad and `widen_gaps`."""

import numpy as np
import pytest
import torch
from scipy.optimize import minimize

import smallwits
from benchmarks.measure import advance
from smallwits.encodings import Symbols
from smallwits.games.connect4 import ConnectFour, Threats
from smallwits.models import NTupleNetwork
from smallwits.optim import margins
from smallwits.solvers.soundness import random_games
from smallwits.training.job import learner_for

SMALL = "model=ntuple", "model.tuples=6", "model.length=3"


def positions(game, games=20):
    states = torch.cat([*random_games(game, games)])
    return states[~game.finished(states)]


def random_network(encoding, tuples=10, length=4):
    torch.manual_seed(0)
    network = NTupleNetwork(encoding.width, 1, encoding, tuples, length)
    network.weight.detach().normal_(std=0.1)
    return network


@pytest.mark.parametrize(
    ("name", "symmetries"), [("tictactoe", 8), ("connect4", 2), ("hex", 2), ("dots_and_boxes", 8)]
)
def test_the_compiled_sum_is_torchs_and_the_same_under_every_symmetry(name, symmetries):
    game = smallwits.make_game(name)
    encoding, states = Symbols(game), positions(game)
    network = random_network(encoding)
    assert len(encoding.cell_permutations()) == symmetries
    by_torch = network(encoding(states))
    with torch.no_grad():
        for variant in game.symmetries(states)[0].unbind(1):
            assert torch.equal(network(encoding(variant)), by_torch)


def test_threats_are_what_a_stone_in_each_cell_would_do():
    game = ConnectFour()
    states = positions(game, 5)
    cells = game.cells(states) * game.player(states)[:, None]
    expected = torch.where(cells == 0, 0, 2 - cells)
    for cell in range(42):
        empty = cells[:, cell] == 0
        for sign, symbol in ((-1, 4), (1, 5)):
            threes = game.lines(cells.index_fill(1, torch.tensor(cell), 9)).sum(2) == 9 + 3 * sign
            expected[empty & threes.any(1), cell] = symbol
        expected[:, cell] += 2 * (empty if cell >= 35 else empty & (cells[:, cell + 7] != 0))
    assert len(expected.unique()) == Threats.symbols
    assert torch.equal(Threats(game)(states)[:, :-1], expected.float())


def test_compiled_adagrad_equals_autograd():
    games = "learner.parallel_games=20", "learner.exploration=1", "learner.td_lambda=0"
    learners = [learner_for(*SMALL, *games, f"compiled={way}") for way in ("true", "false")]
    for learner in learners:
        advance(learner, 60)
    assert ["compiled routine" in learner.describe() for learner in learners] == [True, False]
    ours, autograd = (learner.state_dict()["network"]["weight"] for learner in learners)
    assert ours.abs().max() > 0.01
    torch.testing.assert_close(ours, autograd, atol=1e-5, rtol=0)


def test_widening_gaps_finds_the_optimum_that_scipy_does(game, monkeypatch):
    monkeypatch.setattr(margins, "SWEEPS", 2000)
    encoding = Symbols(game)
    network, (higher, lower) = (
        random_network(encoding, 3, 3),
        encoding(positions(game))[-24:].chunk(2),
    )
    gaps = (network(higher) - network(lower))[:, 0]
    gradients = [torch.autograd.grad(gap, network.weight, retain_graph=True)[0] for gap in gaps]
    gradients, shortfalls = torch.cat(gradients, 1).T.numpy(), (0.1 - gaps).detach().numpy()
    used, costs = gradients.any(0), np.full(len(gaps), 0.02, np.float32)
    before = network.weight.detach().clone()
    margins.widen_gaps(network, [(higher, lower)], shortfalls, costs, np.random.default_rng(0))

    gradients = gradients[:, used].astype(float)
    scaled = gradients / (gradients != 0).sum(0)
    duals = minimize(
        lambda dual: (dual @ scaled) @ (dual @ gradients) / 2 - dual @ shortfalls,
        np.zeros(len(gaps)),
        bounds=[(0, cost) for cost in costs],
        tol=1e-14,
    ).x
    assert duals.min() == 0 < duals.max()
    change = (network.weight.detach() - before)[:, 0].numpy()
    np.testing.assert_allclose(change[used], duals @ scaled, atol=1e-4)
    assert not change[~used].any()


def test_what_it_cannot_look_up_is_refused(refusal, game):
    assert "gives one value" in refusal("train", *SMALL, "learner=dqn")
    assert "lower model.tuples" in refusal(
        "train", "game=connect4", "model=ntuple", "model.length=9"
    )
    network = random_network(Symbols(game))
    with pytest.raises(ValueError, match="off the board"):
        network.load_state_dict(network.state_dict() | {"cells": network.cells + 5})
    for features in (torch.full((1, 10), 3), torch.full((1, 10), 2), torch.zeros(1, 9)):
        with pytest.raises(ValueError, match="correct the encoding"):
            network.indices(features)


@pytest.mark.parametrize(
    ("keys", "games"),
    [
        ("learner=refutation", 10_000),
        ("model=ntuple", 20_000),
        ("model=ntuple game=mnk game.misere=true", 10_000),
        ("model=ntuple game=dots_and_boxes", 10_000),
    ],
)
@pytest.mark.slow
def test_the_default_n_tuples_learn_a_small_game(keys, games):
    learner = learner_for(*keys.split())
    advance(learner, games)
    audit = smallwits.audit(learner.agent())
    assert audit.optimal
    assert audit.mistakes < 100  # A saturated network makes 400 or more.
