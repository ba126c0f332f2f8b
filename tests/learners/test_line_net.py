import pytest
import torch

import smallwits
from smallwits.data.move_labels import MoveLabels
from smallwits.encodings import Planes
from smallwits.models import LineNet


def untrained(game):
    torch.manual_seed(0)
    encoding = Planes(game, mover_view=True)
    data = MoveLabels(game, encoding)
    return LineNet(encoding.width, game.num_moves, encoding, data, width=8, rounds=2), encoding


@pytest.mark.parametrize(("rows", "columns"), [(3, 3), (3, 4)])
def test_turning_the_board_turns_the_outputs(rows, columns):
    network, encoding = untrained(smallwits.make_game("mnk", rows=rows, columns=columns, k=3))

    def logits(boards):
        return network(encoding.features(boards.flatten(1))).view_as(boards)

    boards = torch.randint(-1, 2, (50, rows, columns))
    turns = [lambda b: b.flip(1), lambda b: b.flip(2)]
    if rows == columns:
        turns.append(lambda b: b.rot90(1, (1, 2)))
    for turn in turns:
        torch.testing.assert_close(logits(turn(boards)), turn(logits(boards)))
    # A shift breaks the lines, so it is no symmetry.
    assert not torch.allclose(logits(boards.roll(1, 2)), logits(boards).roll(1, 2), atol=1e-3)


def test_every_board_has_a_move_that_is_predicted_optimal(game, graph):
    network, encoding = untrained(game)
    assert (network(encoding(graph.states)) > 0).any(1).all()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("game=hex", "needs a game with winning lines and one move for each cell"),
        ("game=connect4", "needs a game with winning lines and one move for each cell"),
        ("encoding=onehot", "encoding=planes"),
    ],
)
def test_a_game_or_encoding_without_cells_on_lines_is_refused(refusal, keys, words):
    assert words in refusal("train", "experiment=classifier_best", keys)


def test_a_learner_of_values_is_refused(refusal):
    assert "does not fit" in refusal("train", "model=line_net", "learner=dqn", "encoding=planes")


@pytest.mark.slow
def test_it_labels_most_unseen_boards_after_a_short_run(tmp_path):
    keys = "experiment=classifier_best", "folds=2", "folds_by=symmetry", "epochs=10"
    result = smallwits.train(*keys, folder=tmp_path).result
    assert result["cv/leaked_rows"] == 0
    assert result["cv/exact_match"] > 0.6
