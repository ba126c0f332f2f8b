import pytest
import torch

import smallwits
from smallwits.search.minimax import minimax
from smallwits.search.playouts import playout_values
from smallwits.solvers.soundness import random_games


def test_playouts_are_those_of_a_random_player(game, graph):
    states = graph.states[~graph.is_finished]
    exact = graph.outcomes.clone()
    for _ in range(9):
        means = (exact[graph.children] * graph.legal).sum(1) / graph.legal.sum(1)
        exact = exact.where(graph.is_finished, means)
    exact = (exact * graph.players)[~graph.is_finished]
    for group in (exact > 0.3, exact < -0.3, exact.abs() <= 0.3):
        errors = (playout_values(game, states) - exact)[group]
        assert abs(errors.mean()) < 3.5 * errors.std() / len(errors) ** 0.5


def test_mcts_answers_alike_in_any_batch_and_gets_better_with_simulations(game):
    agent = smallwits.load_agent("mcts").with_simulations(20)
    states = [*random_games(game, 4)][2]
    assert torch.equal(
        agent.policy(states), torch.cat([agent.policy(it) for it in states[:, None]])
    )
    few, many = (smallwits.audit(agent.with_simulations(n)).mistakes for n in (5, 200))
    assert many < few / 10


def test_minimax_is_perfect_at_the_games_full_depth(cli):
    assert (
        "not optimal" in cli("evaluate", "game=hexapawn", "agent=minimax", "depth=1", "games=2").out
    )
    assert (
        "It is optimal"
        in cli("evaluate", "game=hexapawn", "agent=minimax", "depth=20", "games=2").out
    )


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (["agent=random", "depth=2"], "has no depth"),
        (["game=connect4", "agent=minimax", "depth=12"], "lower it"),
    ],
)
def test_a_depth_that_makes_no_sense_is_refused(refusal, keys, words):
    assert words in refusal("analyze", *keys)


def test_minimax_avoids_lines_where_they_lose():
    game = smallwits.make_game("mnk", rows=5, columns=5, k=4, misere=True)
    agent = smallwits.load_agent("minimax", game).with_depth(1)
    assert smallwits.match(agent, smallwits.load_agent("random", game), 100).net > 0.8


def test_minimax_takes_a_win_however_long_the_lines_are():
    game = smallwits.make_game("mnk", rows=2, columns=19, k=12)
    state = game.initial(1, "cpu")
    for move in [move for column in range(3, 14) for move in (column, 19 + column)]:
        state = game.step(state, torch.tensor([move]))
    assert minimax(game, state, 1).argmax() in (2, 14)
