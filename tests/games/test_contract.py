"""What every Game must do."""

import pytest
import torch

from smallwits.agents.builtin import RandomAgent
from smallwits.games import ConnectFour, TicTacToe

pytestmark = pytest.mark.parametrize(
    "rules", [TicTacToe(), ConnectFour()], ids=lambda game: type(game).__name__
)


def random_positions(rules):
    generator, agent = torch.Generator().manual_seed(0), RandomAgent(rules)
    state, seen = rules.initial(64, "cpu"), []
    for _ in range(rules.max_length):
        seen.append(state)
        state = state[~rules.finished(state)]
        state = rules.step(state, agent.draw_moves(state, generator))
    assert rules.finished(state).all()
    return torch.cat([*seen, state])


def test_a_new_game_is_unfinished_and_x_opens(rules):
    state = rules.initial(3, "cpu")
    assert not rules.finished(state).any()
    assert (rules.outcome(state) == 0).all()
    assert (rules.player(state) == 1).all()


def test_only_a_finished_game_has_a_winner_and_it_has_no_moves(rules):
    state = random_positions(rules)
    assert (rules.outcome(state)[~rules.finished(state)] == 0).all()
    assert torch.equal(rules.finished(state), ~rules.legal_moves(state).any(1))


def test_the_rules_leave_their_arguments_alone(rules):
    state = random_positions(rules)
    before = state.clone()
    rules.step(state, torch.zeros(len(state), dtype=torch.long))
    rules.canonical(state)
    assert torch.equal(state, before)


def test_a_position_does_not_depend_on_its_batch(rules):
    state = random_positions(rules)[::7]
    alone = torch.cat([rules.successors(row[None]) for row in state])
    assert torch.equal(rules.successors(state), alone)


def test_a_move_in_an_image_is_the_image_of_the_move(rules):
    state = random_positions(rules)
    images, moves = rules.symmetries(state)
    for index, originals in enumerate(moves):
        mirrored = rules.symmetries(rules.successors(state)[:, originals].flatten(0, 1))[0][
            :, index
        ]
        assert torch.equal(rules.successors(images[:, index]).flatten(0, 1), mirrored)


def test_the_rules_stay_on_the_device_of_the_state(rules):
    state = rules.initial(4, "meta")
    results = rules.successors(state), rules.outcome(state), rules.cells(state)
    assert all(result.is_meta for result in (*results, *rules.canonical(state)))
