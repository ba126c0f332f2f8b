"""One policy gets the same verdict through every interface, and works in every command."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pettingzoo
import pyspiel
import pytest
import torch
from onnx import TensorProto, helper, numpy_helper, save

import smallwits
from smallwits.core.agent import LowestBestMove
from smallwits.core.game import boards
from smallwits.evaluation.audit import audit
from smallwits.solvers.soundness import random_games
from tests.outside import bots

pytestmark = pytest.mark.slow

BOTS = Path(bots.__file__)
SIZE = "game=connect4", f"game.columns={bots.COLUMNS}", f"game.rows={bots.ROWS}"
GAME = smallwits.make_game("connect4", columns=bots.COLUMNS, rows=bots.ROWS)
ROUTES = {
    "function": [f"{BOTS}:function"],
    "subclass": [f"{__file__}:Batched"],
    "pettingzoo": [f"pettingzoo:{BOTS}:zoo"],
    "openspiel": [f"openspiel:{BOTS}:spiel"],
    "kaggle": [f"kaggle:{BOTS}"],
    "onnx": ["linear.onnx", "encoding=signed"],
    "program": [f"exec:{shlex.join([sys.executable, str(BOTS)])}"],
}


class Batched(smallwits.Agent):
    def __init__(self, game):
        self.game = game

    def policy(self, state):
        mine = self.game.cells(state) * self.game.player(state)[:, None]
        return torch.eye(bots.COLUMNS)[[bots.column(row) for row in mine.numpy()]]


def save_linear(path, weights, bias, shape=None):
    given = helper.make_tensor_value_info("x", TensorProto.FLOAT, shape or ["n", len(weights)])
    scores = helper.make_tensor_value_info("y", TensorProto.FLOAT, ["n", len(bias)])
    stored = [*map(numpy_helper.from_array, (weights, bias), "wb")]
    nodes = [helper.make_node("Flatten", "x", "f"), helper.make_node("Gemm", "fwb", "y")]
    graph = helper.make_graph(nodes, "linear", [given], [scores], stored)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9), path)


@pytest.fixture(scope="module")
def expected():
    """The audit of the policy as an `Agent` subclass, with no library's adapter in between."""
    result = audit(Batched(GAME))
    assert result.mistakes > 0
    return result


@pytest.mark.parametrize("route", ROUTES)
def test_one_policy_gets_one_verdict_by_every_route(cli, tmp_path, expected, route):
    save_linear(tmp_path / "linear.onnx", bots.WEIGHTS, bots.BIAS)
    name, *keys = ROUTES[route]
    keys += SIZE
    code, out, err = cli("evaluate", f"agent={name}", *keys, "games=20", "hydra.run.dir=result")
    assert code == 0, err
    result = json.loads((tmp_path / "result/result.json").read_text())
    assert {tag: result[tag] for tag in expected.metrics()} == expected.metrics()
    assert str(expected.losing_game) in out

    seat = expected.losing_game.seat.lower()
    assert "Refuted" in cli("prove", f"agent={name}", *keys, f"seat={seat}").out
    best = 1 + bots.column([0] * 8 + [0, -1, 0, 0])
    (row,) = (
        line
        for line in cli("analyze", f"agent={name}", *keys, "position=2").out.splitlines()
        if "its best move" in line
    )
    assert row.split()[0] == str(best)
    yours = "\n".join(map(str, expected.losing_game.moves[seat == "x" :: 2]))
    played = cli("play", f"agent={name}", *keys, f"seat={'xo'[seat == 'x']}", typed=yours)
    assert played.out.endswith("You win.\n")
    against = cli("evaluate", "agent=perfect", f"opponent={name}", *keys, "games=20")
    assert against.code == 0, against.err


@pytest.mark.parametrize(
    ("agent", "interface"),
    [
        (bots.function, None),
        (Batched, None),
        (bots.zoo_with_a_dict, "pettingzoo"),
        (lambda seen, action_mask=None: bots.zoo(seen, action_mask), "pettingzoo"),
        ([bots.spiel, bots.spiel], "openspiel"),
        (bots.kaggle, "kaggle"),
        (BOTS, "kaggle"),
    ],
)
def test_one_policy_gets_one_verdict_by_every_route_from_python(expected, agent, interface):
    adapted = smallwits.as_agent(agent, GAME, interface)
    assert smallwits.audit(adapted).metrics() == expected.metrics()


@pytest.mark.parametrize(
    ("name", "theirs"), [("tictactoe", "tictactoe_v3"), ("connect4", "connect_four_v3")]
)
def test_a_pettingzoo_policy_sees_what_its_own_environment_shows(name, theirs):
    game, env, seen = smallwits.make_game(name), pettingzoo.make("aec", f"classic/{theirs}"), []

    def policy(observation):
        seen.append(observation)
        return observation["action_mask"].argmax()

    agent, rng = smallwits.as_agent(policy, game, "pettingzoo"), np.random.default_rng(0)
    for _ in range(10):
        env.reset()
        state = game.initial(1, "cpu")
        while not game.finished(state):
            agent.opinion(state)
            np.testing.assert_equal(seen.pop(), shown := env.last()[0])
            env.step(move := int(rng.choice(shown["action_mask"].nonzero()[0])))
            state = game.step(state, torch.tensor([move]))


@pytest.mark.parametrize(
    ("name", "options", "theirs"),
    [
        ("tictactoe", {}, "tic_tac_toe"),
        ("connect4", {}, "connect_four"),
        ("mnk", {"rows": 3, "columns": 4, "k": 3}, "mnk(m=4,n=3,k=3)"),
        ("hex", {"size": 4}, "hex(board_size=4)"),
        ("dots_and_boxes", {}, "dots_and_boxes"),
    ],
)
def test_an_openspiel_bot_is_told_a_game_that_leads_to_the_position(name, options, theirs):
    game = smallwits.make_game(name, **options)

    class Follower(pyspiel.Bot):
        def restart(self):
            self.state = game.initial(1, "cpu")

        def inform_action(self, state, player, action):
            self.state = game.step(self.state, torch.tensor([action]))

        def step(self, state):
            assert state.get_game().get_type().short_name == theirs.partition("(")[0]
            followed.append(self.state)
            return state.legal_actions()[0]

    states, followed = torch.cat([*random_games(game, 5)]), []
    states = states[~game.finished(states)]
    smallwits.as_agent(Follower(), game).opinion(states)
    assert torch.equal(torch.cat(followed), states)


def test_openspiels_own_bots_play_each_in_its_seat():
    seats = [pyspiel.make_uniform_random_bot(player, 0) for player in (0, 1)]
    assert smallwits.audit(seats).varies
    with pytest.raises(ValueError, match="one for each player"):
        smallwits.audit(seats[0])


def test_a_connectx_bot_is_called_as_kaggle_calls_it(tmp_path, capsys):
    """The expected values are those that kaggle-environments 1.33 gave after the moves 3, 3, 0."""
    (path := tmp_path / "submission.py").write_text(
        "import json\n"
        "def agent(observation, configuration): raise SystemExit\n"
        "def helper(observation, configuration, third=None):\n"
        "    print('chatter')\n"
        "    with open(configuration['__raw_path__'] + '.json', 'w') as file:\n"
        "        json.dump([observation, configuration], file)\n"
        "    return configuration.columns - observation.mark\n"
        "DEPTH = 3\n"
    )
    assert smallwits.as_agent(path, interface="kaggle").move("441") == 6
    observation, configuration = json.loads(Path(f"{path}.json").read_text())
    board = [0] * 42
    board[38], board[31], board[35] = 1, 2, 1
    assert observation == {"remainingOverageTime": 60, "step": 3, "board": board, "mark": 2}
    assert configuration == {
        **{"episodeSteps": 1000, "actTimeout": 2, "runTimeout": 1200, "agentTimeout": 60},
        **{"timeout": 2, "columns": 7, "rows": 6, "inarow": 4, "__raw_path__": str(path)},
    }
    assert "chatter" not in capsys.readouterr().out
    assert smallwits.as_agent(lambda observation: 2, interface="kaggle").move("") == 3


@pytest.mark.parametrize("axis", [0, 2])
def test_an_onnx_model_may_take_its_planes_first_or_last(cli, tmp_path, expected, axis):
    by_cell = bots.WEIGHTS.reshape(bots.ROWS, bots.COLUMNS, -1)
    planes = np.stack([by_cell, -by_cell], axis)
    shape = ["n", *planes.shape[:3]]
    save_linear(tmp_path / "planes.onnx", planes.reshape(-1, bots.COLUMNS), bots.BIAS, shape)
    out = cli("evaluate", "agent=planes.onnx", "encoding=onehot", *SIZE, "games=2").out
    assert f"mistakes      {expected.mistakes:,}\n" in out


def test_an_onnx_model_with_one_output_values_the_positions_after_each_move(cli, tmp_path):
    centre = np.eye(9, 1, -4, np.float32)  # Good for whoever is shown as X.
    save_linear(tmp_path / "value.onnx", centre, np.zeros(1, np.float32), [1, 9])
    for view in ("true", "false"):
        for position, best in (("x../.../...", "4"), ("xx./oo./...", "2"), ("xo./.../...", "4")):
            keys = "encoding=signed", f"encoding.mover_view={view}", f"position={position}"
            out = cli("analyze", "agent=value.onnx", *keys).out
            assert [row.split()[0] for row in out.splitlines() if "its best" in row] == [best]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (SIZE, "say what it takes, as in encoding=signed"),
        ((*SIZE, "encoding=onehot"), "takes 12 numbers, and that encoding gives 24"),
        (("game=mnk", "game.columns=4", "encoding=signed"), "gives 4 numbers"),
    ],
)
def test_an_onnx_model_that_does_not_fit_is_refused(refusal, tmp_path, keys, words):
    save_linear(tmp_path / "linear.onnx", bots.WEIGHTS, bots.BIAS)
    assert words in refusal("evaluate", "agent=linear.onnx", *keys)


def test_a_function_gets_the_board_as_it_is_drawn():
    game, seen = smallwits.make_game("hexapawn"), []
    smallwits.as_agent(lambda it: seen.append(it) or it.legal_moves[0], game).move("ooo/.x./x.x")
    assert seen[0].board.tolist() == [[-1, -1, -1], [0, 1, 0], [1, 0, 1]]
    assert (seen[0].player, seen[0].legal_moves) == (-1, [1, 2, 6, 7])
    dots = smallwits.make_game("dots_and_boxes")
    assert boards(dots, dots.initial(1, "cpu")).shape[1] == 1


def test_probabilities_are_audited_exactly():
    def uniform(position):
        return dict.fromkeys(position.legal_moves, 1 / len(position.legal_moves))

    result = smallwits.audit(uniform)
    assert result.metrics() == pytest.approx(
        smallwits.audit(smallwits.load_agent("random")).metrics()
    )
    assert not result.varies


def test_an_agent_that_draws_its_moves_is_unbeatable_only_when_held():
    perfect = LowestBestMove(smallwits.load_agent("perfect"))

    class Soft(smallwits.Agent):
        game = perfect.game

        def policy(self, state):
            weights = perfect.policy(state) + self.game.legal_moves(state)
            return weights / weights.sum(1, keepdim=True)

    agent = smallwits.as_agent(Soft)
    assert "; beatable, though its best moves alone never fall short" in str(smallwits.audit(agent))
    assert smallwits.audit(agent, best_move=True).unbeatable
