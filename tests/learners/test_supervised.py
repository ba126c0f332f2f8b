import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPClassifier

import smallwits
from benchmarks.measure import advance
from smallwits.agents import ClassifierAgent
from smallwits.encodings import Signed
from smallwits.evaluation.intervals import mean_interval
from smallwits.models import NearestNeighbours
from smallwits.training.job import learner_for
from tests.runs import assert_same, stored


@pytest.fixture
def moves(cli, tmp_path):
    """The solver's labels as a file, with the first thousand rows repeated at the end."""
    cli("export", "path=all.txt")
    lines = (tmp_path / "all.txt").read_text().splitlines(keepends=True)
    (tmp_path / "moves.txt").write_text("".join(lines + lines[:1000]))
    return tmp_path / "moves.txt"


@pytest.mark.parametrize("model", ["mlp_1000", "knn", "knn encoding=signed"])
@pytest.mark.slow
def test_on_the_complete_set_it_makes_no_mistake(tmp_path, model):
    assert smallwits.train(*f"model={model}".split(), folder=tmp_path).result["audit/mistakes"] == 0


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_lbfgs_reaches_the_optimum_that_scikit_learn_does(moves):
    # With no hidden layer the optimum is unique, and a large penalty exposes a scaling error.
    settings = ["model=linear", "encoding=onehot", "optimizer=lbfgs", "optimizer.penalty=50"]
    learner = learner_for(*settings, f"data.path={moves}")
    advance(learner, 60)
    features, labels = (part.double().numpy() for part in learner.examples)
    peer = MLPClassifier([], solver="lbfgs", alpha=50, tol=1e-8).fit(features, labels)
    ours = learner.estimator.predict(learner.examples.features)
    np.testing.assert_allclose(ours, peer.predict_proba(features), atol=3e-3)


@pytest.mark.parametrize("k", [1, 5])
def test_nearest_neighbours_equal_scikit_learns(k):
    generator = torch.Generator().manual_seed(0)
    features, targets, queries = (torch.rand(n, 4, generator=generator) for n in (200, 200, 50))
    theirs = KNeighborsRegressor(k).fit(features, targets).predict(queries)
    np.testing.assert_allclose(
        NearestNeighbours(k).predict(features, targets, queries), theirs, atol=1e-6
    )


@pytest.mark.parametrize("by", ["rows", "board", "symmetry"])
def test_folds_keep_their_groups_together_and_count_the_leak(game, moves, by):
    learner = learner_for(
        "model=knn",
        "encoding=signed",
        "encoding.symmetry=false",
        "folds=5",
        f"folds_by={by}",
        f"data.path={moves}",
    )
    states, folds = learner.data.rows.states, learner.folds
    boards, classes = (list(map(tuple, s.tolist())) for s in (states, game.canonical(states)[0]))
    leaked = leaked_class = 0
    for fold in range(5):
        test, train = folds.held_out(fold).tolist(), folds.kept(fold).tolist()
        assert sorted(test + train) == list(range(5520))
        assert len(learner.fold_estimators[fold].examples.features) == len(train)
        seen, seen_classes = {boards[row] for row in train}, {classes[row] for row in train}
        leaked += sum(boards[row] in seen for row in test)
        leaked_class += sum(classes[row] in seen_classes for row in test)
    metrics = learner.report().metrics
    assert metrics["cv/leaked_rows"] == leaked
    assert (leaked > 0, leaked_class > 0) == (by == "rows", by != "symmetry")
    # One nearest neighbour gets every leaked row right, and few of the others.
    assert leaked / 5520 < metrics["cv/exact_match"] < 0.6
    assert len(learner.estimator.examples.features) == 5520


def test_the_three_accuracies_on_predictions_worked_by_hand():
    data = learner_for("model=knn").data
    # After X takes a corner, only the centre avoids a loss. After an edge, four moves do.
    rows = torch.tensor([1, 2])
    predictions = data.rows.labels[rows] * 0.6
    predictions[0, 0] = 0.9  # A wrong label, but the square is taken, so it is not played.
    predictions[0, 8] = 0.8  # A wrong label, and the move that would be played.
    assert data.metrics(rows, predictions) == pytest.approx(
        {"exact_match": 1 / 2, "per_label": 16 / 18, "top_move_optimal": 1 / 2}
    )


def test_the_interval_over_folds_is_students():
    samples = [0.81, 0.9, 0.86, 0.88]
    expected = stats.ttest_1samp(samples, 0).confidence_interval()
    assert mean_interval(samples)[1:] == pytest.approx(tuple(expected))


def test_validation_rows_are_kept_out_of_the_fit():
    learner = learner_for("model=knn", "learner.validation=0.25")
    assert len(learner.estimator.examples.features) == 3390
    assert learner.report().metrics["validation/exact_match"] < 0.9


@pytest.mark.parametrize(
    ("rule", "scores", "move"),
    [
        ("lowest", {0: 0.99, 6: 0.6, 8: 0.9}, 6),
        ("lowest", {0: 0.99, 6: 0.1, 7: 0.3}, 7),
        ("win_then_lowest", {2: 0.9}, 5),
        ("highest_score", {0: 1000, 6: 0.6, 8: 0.9}, 8),
    ],
)
def test_move_rules(game, rule, scores, move):
    predictions = torch.tensor([[scores.get(square, 0.0) for square in range(9)]])
    agent = ClassifierAgent(lambda _: predictions, game, Signed(game), rule)
    assert agent.move("oo./xx./...") == move


@pytest.mark.slow
def test_a_run_outlives_its_data_file(cli, moves, tmp_path):
    for name, epochs in (("straight", 2), ("halves", 1)):
        cli(
            "train",
            "model=linear",
            f"data.path={moves}",
            f"epochs={epochs}",
            f"hydra.run.dir={name}",
        )
    cli("train", "model=knn", f"data.path={moves}", "hydra.run.dir=knn")
    moves.unlink()
    assert cli("train", "resume=halves", "epochs=2").code == 0
    assert_same(stored(tmp_path / "halves")["learner"], stored(tmp_path / "straight")["learner"])
    assert smallwits.load_agent(tmp_path / "knn").move("xx./.o./...") == 2
