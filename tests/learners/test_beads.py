import itertools

import pytest
import torch

import smallwits
from benchmarks.measure import advance
from smallwits.runtime.streams import below
from smallwits.training.job import learner_for


def boxes(*overrides):
    return learner_for("model=matchbox", *overrides)


def test_the_compiled_loop_equals_the_published_rules_written_plainly(game, graph):
    learner, box_of_board = boxes("model.beads=1"), {}
    for number in range(400):
        state, history = game.initial(1, "cpu"), []
        while not game.finished(state):
            box = box_of_board.setdefault(tuple(state[0].tolist()), [0] * 9)
            if not any(box):
                box[:] = game.legal_moves(state)[0].long().tolist()
            beads = [square for square, count in enumerate(box) for _ in range(count)]
            move = beads[below(learner.random_key, 9 * number + len(history), len(beads))]
            history.append((box, move, int(game.player(state))))
            state = game.step(state, torch.tensor([move]))
        for box, move, player in history:
            box[move] += {1: 3, 0: 0, -1: -1}[player * int(game.outcome(state))]
    advance(learner, 400)
    states = torch.tensor(list(box_of_board), dtype=torch.int8)
    assert learner.agent().scores(states).tolist() == list(box_of_board.values())


def test_the_first_and_second_million_games_are_as_published():
    learner = boxes()
    advance(learner, 1_000_000)
    first = learner.tally
    advance(learner, 1_000_000)
    assert 60_000 < first.x_wins < 78_000
    assert 30_000 < first.o_wins < 42_000
    assert learner.tally.ties - first.ties > 990_000


def test_one_bead_on_each_of_two_squares_is_an_even_draw(game, graph):
    learner = boxes("learner.win=0", "learner.loss=0")
    beads = learner.agent().beads
    # Leave one bead in each box along two games: X wins after opening at 0, and O after 8.
    for line in ([0, 3, 1, 4, 2], [8, 0, 7, 1, 5, 2]):
        for at, move in zip(
            itertools.accumulate(line, lambda n, m: int(graph.children[n, m]), initial=0),
            line,
            strict=False,
        ):
            beads[at] = torch.eye(9)[move]
    beads[0, 0] = 1
    advance(learner, 20_000)
    assert learner.tally.ties == 0
    assert learner.tally.x_wins == pytest.approx(10_000, abs=300)


def test_menace_has_304_boxes_filled_4_3_2_1_and_only_opens(game):
    learner = learner_for("experiment=menace")
    agent = learner.agent()
    assert learner.describe().startswith("304 matchboxes")
    assert sorted(agent.beads[0].tolist()) == [0] * 6 + [4] * 3  # Corner, edge and centre.
    assert agent.policy(game.initial(1, "cpu"))[0, :5].tolist() == pytest.approx(
        [1 / 12] * 4 + [1 / 3]
    )
    for board, beads in (("xo./.../...", 3), ("xo./xo./...", 2), ("xox/oxo/...", 1)):
        assert agent.scores(game.parse(board)).max() == beads
    before = smallwits.audit(agent).seats
    advance(learner, 5000)
    after = smallwits.audit(agent).seats
    assert after["O"] == before["O"]
    assert after["X"].versus_random.win > 0.75


def test_symmetric_boards_get_symmetric_play(game, graph):
    learner = boxes("model.symmetry=true")
    advance(learner, 5000)
    states = graph.states[~graph.is_finished]
    variants, moves = game.symmetries(states)
    policy = learner.agent().policy(states)
    for index, originals in enumerate(moves):
        torch.testing.assert_close(learner.agent().policy(variants[:, index]), policy[:, originals])


@pytest.mark.parametrize("symmetry", ["true", "false"])
def test_training_games_follow_the_policy_that_the_audit_sees(symmetry):
    frozen = ["learner.win=0", "learner.loss=0", "learner.opponent=random", "learner.seat=o"]
    learner = boxes(f"model.symmetry={symmetry}", *frozen)
    learner.agent().beads.mul_(torch.arange(1, 10) ** 2)
    advance(learner, 200_000)
    exact = smallwits.audit(learner.agent()).seats["O"].versus_random
    assert learner.tally.o_wins / 200_000 == pytest.approx(exact.win, abs=0.005)


def test_a_perfect_opponent_never_loses():
    learner = boxes("learner.opponent=perfect", "learner.seat=x")
    advance(learner, 5000)
    assert learner.tally.x_wins == 0 < learner.tally.o_wins


@pytest.mark.parametrize(("rule", "left"), [("refill", 90), ("guess", 0), ("resign", 0)])
def test_what_an_empty_box_does(rule, left):
    learner = boxes(f"learner.when_empty={rule}", "learner.win=0", "learner.loss=0")
    learner.agent().beads[0] = 0
    advance(learner, 100)
    assert learner.agent().beads[0].sum() == left
    assert (learner.tally.o_wins == 100) == (rule == "resign")
    assert ("resigns every game" in learner.report().text) == (rule == "resign")


def test_a_win_on_the_spot_is_boosted_or_clears_its_box():
    plain = ["learner.win=0", "learner.loss=0", "seed=1"]
    boosted, cleared = boxes(*plain, "learner.boost=7"), boxes(*plain, "learner.clear_others=true")
    start = boosted.agent().beads.clone()
    for learner in (boosted, cleared):
        advance(learner, 1)
        assert learner.tally.ties == 0
    (box, colour), *others = (boosted.agent().beads != start).nonzero().tolist()
    assert (others, boosted.agent().beads[box, colour]) == ([], 17)
    assert cleared.agent().beads[box].nonzero().tolist() == [[colour]]


def test_the_best_settings_take_every_win_and_cannot_be_tricked():
    learner = learner_for("experiment=matchbox_best")
    advance(learner, 6_000_000)
    result = smallwits.audit(learner.agent())
    assert result.unbeatable
    assert result.missed_wins == 0
    assert max(seat.exploitability for seat in result.seats.values()) < 0.01
