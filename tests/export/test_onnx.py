import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

import smallwits
from smallwits.core.game import boards
from smallwits.export.onnx_export import write_onnx
from smallwits.solvers.soundness import random_games
from smallwits.training.job import learner_for

FIXTURES = Path(__file__).parents[1] / "fixtures"
ALONE = """
import sys
sys.modules["smallwits"] = sys.modules["torch"] = None
import numpy, onnxruntime
session = onnxruntime.InferenceSession("agent.onnx")
numpy.save("policy.npy", session.run(["policy"], dict(numpy.load("inputs.npz")))[0])
"""


def played_alone(folder, game, states):
    """The moves that onnxruntime makes, in a process that cannot import smallwits or torch."""
    board, player = boards(game, states).float(), game.player(states).float()
    np.savez(folder / "inputs.npz", board=board, player=player)
    subprocess.run([sys.executable, "-I", "-c", ALONE], cwd=folder, check=True)
    policy = torch.from_numpy(np.load(folder / "policy.npy"))
    assert not policy[~game.legal_moves(states)].any()
    return policy.argmax(1)


@pytest.mark.parametrize("settings", [["games=2000"], ["model=mlp_1000", "epochs=2", "folds=null"]])
@pytest.mark.slow
def test_onnxruntime_makes_its_move_in_every_tictactoe_position(
    cli, tmp_path, game, graph, settings
):
    agent = smallwits.load_agent(smallwits.train(*settings, folder="run"))
    assert cli("export", "agent=run").code == 0
    states = graph.states[~game.finished(graph.states)]
    assert len(states) == 4520
    moves = played_alone(tmp_path, game, states)
    assert torch.equal(moves, agent.best_moves(states).byte().argmax(1))
    again = smallwits.load_agent("agent.onnx")
    assert smallwits.audit(again).mistakes == smallwits.audit(agent).mistakes
    assert str(Path(smallwits.__file__).parent).encode() not in Path("agent.onnx").read_bytes()


@pytest.mark.slow
def test_and_in_a_sample_of_connect_four_without_its_search(cli, tmp_path):
    assert "without search" in cli("export", "agent=connect4_pretrained", "path=agent.onnx").out
    agent = smallwits.load_agent("connect4_pretrained").with_simulations(0)
    states = torch.cat([*random_games(agent.game, 50)])
    states = states[~agent.game.finished(states)]
    moves = played_alone(tmp_path, agent.game, states)
    assert torch.equal(moves, agent.best_moves(states).byte().argmax(1))
    assert "plays ConnectFour" in cli("analyze", "agent=agent.onnx", "game=tictactoe").err


@pytest.mark.slow
def test_n_tuples_take_a_win_on_the_spot_though_other_moves_are_worth_as_much(
    tmp_path, game, graph
):
    agent = learner_for("model=ntuple", "model.tuples=2", "model.length=3").agent()
    agent.network.weight.detach().normal_(0, 30, generator=torch.Generator().manual_seed(0))
    write_onnx("run", agent, tmp_path / "agent.onnx")
    states = graph.states[~game.finished(graph.states)]
    moves = played_alone(tmp_path, game, states)
    assert torch.equal(moves, agent.best_moves(states).byte().argmax(1))


def test_a_file_of_format_1_plays_as_the_run_that_it_came_from():
    exported = smallwits.load_agent(FIXTURES / "onnx_1/agent.onnx")
    run = smallwits.load_agent(FIXTURES / "format_1/value_net")
    assert smallwits.audit(exported).seats == smallwits.audit(run).seats


def test_a_file_from_a_later_release_is_refused(refusal):
    model = onnx.load(FIXTURES / "onnx_1/agent.onnx")
    onnx.helper.set_model_props(model, {"smallwits.format_version": "2"})
    onnx.save(model, "later.onnx")
    assert "upgrade" in refusal("evaluate", "agent=later.onnx")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ([f"agent={FIXTURES}/format_1/matchbox"], "is not a board-game agent with one network"),
        ([f"agent={FIXTURES}/format_1/peg_net"], "is not a board-game agent with one network"),
        ([f"agent={FIXTURES}/format_1/value_net", "path=agent.txt"], "ends in .onnx"),
        ([f"agent={FIXTURES}/format_1/value_net", "path=taken.onnx"], "already exists"),
        (["path=agent.onnx"], "name its run with agent="),
    ],
)
def test_what_cannot_be_exported_is_refused(refusal, tmp_path, keys, words):
    (tmp_path / "taken.onnx").write_text("mine")
    assert words in refusal("export", *keys)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_game_whose_state_does_not_follow_from_its_board_is_refused(cli, refusal):
    cli("train", "game=openspiel", "game.name=y(board_size=2)", "games=10", "hydra.run.dir=run")
    assert "cannot be made from its board" in refusal("export", "agent=run")
