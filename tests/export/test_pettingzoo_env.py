import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test

import smallwits
from smallwits.core.registry import GAMES, spec_named

BOARD_GAMES = [name for name in GAMES if spec_named(name).commands.prove]


# PettingZoo's test warns about dict observations, which its own games use too.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", BOARD_GAMES)
def test_every_board_game_passes_pettingzoos_own_test(name, capsys):
    api_test(smallwits.pettingzoo_env(smallwits.make_game(name), "ansi"), num_cycles=100)
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "peer"), [("tictactoe", "tictactoe_v3"), ("connect4", "connect_four_v3")]
)
@pytest.mark.slow
def test_it_shows_and_pays_what_pettingzoos_own_does(name, peer):
    ours = smallwits.pettingzoo_env(smallwits.make_game(name))
    theirs = pettingzoo.make("aec", f"classic/{peer}")
    rng, rewards = np.random.default_rng(0), set()
    assert ours.observation_space("player_1") == theirs.observation_space("player_1")
    for _ in range(100):
        ours.reset()
        theirs.reset()
        for _ in theirs.agent_iter():
            seen, reward, terminated, truncated, _ = theirs.last()
            np.testing.assert_equal(ours.last()[:4], (seen, reward, terminated, truncated))
            if not (over := terminated or truncated):
                np.testing.assert_equal(
                    *([*map(env.observe, env.agents)] for env in (ours, theirs))
                )
            moves = seen["action_mask"] | (rng.random() < 0.05)  # Now and then, an illegal one.
            ours.step(move := None if over else int(rng.choice(moves.nonzero()[0])))
            theirs.step(move)
            rewards.add(reward)
        assert not ours.agents
    assert rewards == {-1, 0, 1}


def test_a_player_who_closes_a_box_moves_again():
    env = smallwits.pettingzoo_env(smallwits.make_game("dots_and_boxes"))
    env.reset()
    for line in (0, 2, 6, 7):
        env.step(line)
    assert env.agent_selection == "player_1"


def test_cribbage_is_refused():
    with pytest.raises(ValueError, match="is not a game that"):
        smallwits.pettingzoo_env(smallwits.make_game("cribbage"))
