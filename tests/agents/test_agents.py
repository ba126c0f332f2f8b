import pytest
import torch

import smallwits
from smallwits.agents.afterstate import AfterstateAgent, afterstate_values
from smallwits.agents.positions import EncodedPositions
from smallwits.encodings import OneHot
from smallwits.models import MLP
from smallwits.solvers.simulator import Simulator


@pytest.mark.parametrize(
    ("position", "moves"),
    [("xx./oo./...", {2}), ("xx./.o./...", {2}), ("x../.o./..x", {1, 3, 5, 7})],
)
def test_the_perfect_agent_wins_blocks_and_avoids_the_fork(position, moves):
    assert smallwits.load_agent("perfect").move(position) in moves


@pytest.mark.parametrize("position", ["xxx/oo./...", "xox/xoo/oxx", "xx./.../...", "xo"])
def test_a_finished_or_impossible_board_is_a_value_error(position):
    with pytest.raises(ValueError, match=position):
        smallwits.load_agent("random").move(position)


@pytest.mark.parametrize("options", [(False, False), (True, True)])
def test_values_by_table_equal_values_by_the_rules(game, graph, options):
    encoding, network = OneHot(game, *options), MLP(18, 1, [9])
    agent = AfterstateAgent(game, encoding, network, False, torch.device("cpu"))
    by_rules = EncodedPositions(encoding, Simulator(game))
    direct = afterstate_values(game, lambda state: by_rules.predict(network, state), graph.states)
    torch.testing.assert_close(agent.scores(graph.states), direct)


def test_a_network_that_gives_nan_still_makes_a_legal_move(game):
    network = MLP(18, 1, [])
    network[0].bias.data.fill_(torch.nan)
    agent = AfterstateAgent(game, OneHot(game), network, True, torch.device("cpu"))
    assert agent.move("xo./.../...") == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: smallwits.load_agent("random").move(5),
        lambda: smallwits.load_agent(None),
        lambda: smallwits.audit(smallwits.load_agent("greedy")),
    ],
)
def test_an_argument_of_the_wrong_kind_is_a_value_error(call):
    with pytest.raises(ValueError, match="; "):
        call()
