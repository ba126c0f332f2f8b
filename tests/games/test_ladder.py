"""The smaller games, against OpenSpiel's rules and published counts."""

import random

import pyspiel
import pytest
import torch

import smallwits
from smallwits import make_game
from smallwits.core.registry import spec_of
from smallwits.games.dots_and_boxes import DotsAndBoxes
from smallwits.solvers.graph import state_graph
from smallwits.solvers.tables import table_of


@pytest.mark.parametrize(
    ("name", "options", "positions", "value"),
    [
        ("hexapawn", {}, 135, -1),
        ("mnk", {"misere": True}, 5478, 0),
        ("hex", {"size": 3}, 5514, 1),
        ("connect4", {"columns": 4, "rows": 4}, 161_029, 0),
    ],
)
def test_the_published_counts_and_winners(name, options, positions, value):
    game = make_game(name, **options)
    assert (len(state_graph(game)), table_of(game).game_value) == (positions, value)


def test_x_wins_two_by_two_boxes_by_three_to_one():
    class Handicapped(DotsAndBoxes):
        def outcome(self, state):
            return (self.finished(state) * (state[:, 1] - 2).sign()).float()

    assert (table_of(DotsAndBoxes()).game_value, table_of(Handicapped()).game_value) == (1, 0)


def test_only_the_centre_draws_in_misere_tic_tac_toe():
    moves = smallwits.analyze(smallwits.load_agent("random", make_game("mnk", misere=True))).moves
    assert [move.move for move in moves if move.verdict != "loss"] == [4]


@pytest.mark.parametrize(
    ("name", "options", "peer"),
    [
        ("hex", {"size": 2}, "hex(board_size=2)"),
        ("hex", {"size": 4}, "hex(board_size=4)"),
        ("hex", {"size": 9}, "hex(board_size=9)"),
        ("dots_and_boxes", {}, "dots_and_boxes(num_rows=2,num_cols=2)"),
        ("dots_and_boxes", {"rows": 2, "columns": 3}, "dots_and_boxes(num_rows=2,num_cols=3)"),
        ("dots_and_boxes", {"rows": 5, "columns": 5}, "dots_and_boxes(num_rows=5,num_cols=5)"),
        ("connect4", {"columns": 5, "rows": 4}, "connect_four(columns=5,rows=4)"),
        ("connect4", {"columns": 4, "rows": 6}, "connect_four(columns=4,rows=6)"),
        ("connect4", {"columns": 8, "rows": 7}, "connect_four(columns=8,rows=7)"),
        ("mnk", {"rows": 4, "columns": 6, "k": 4}, "mnk(m=6,n=4,k=4)"),
    ],
)
def test_random_games_agree_with_openspiel_move_for_move(name, options, peer):
    game, rules, chance = make_game(name, **options), pyspiel.load_game(peer), random.Random(0)
    peers = [rules.new_initial_state() for _ in range(200)]
    state, results = game.initial(len(peers), "cpu"), set()
    while peers:
        assert game.player(state).tolist() == [1 - 2 * p.current_player() for p in peers]
        moves = [chance.choice(p.legal_actions()) for p in peers]
        state = game.step(state, torch.tensor(moves))
        facts = game.legal_moves(state), game.outcome(state).tolist()
        for p, move, legal, outcome in zip(peers, moves, *facts, strict=True):
            p.apply_action(move)
            assert (legal.nonzero()[:, 0].tolist(), outcome) == (p.legal_actions(), p.returns()[0])
            results.add(outcome)
        state, peers = state[~game.finished(state)], [p for p in peers if not p.is_terminal()]
    assert results == {1, 0, -1}


@pytest.mark.parametrize(
    ("name", "options", "images"),
    [
        ("mnk", {"rows": 2, "columns": 4}, 4),
        ("dots_and_boxes", {"rows": 1, "columns": 3}, 4),
        ("dots_and_boxes", {"rows": 4, "columns": 4}, 8),
        ("hex", {"size": 5}, 2),
        ("connect4", {"columns": 8, "rows": 7}, 2),
        ("connect4", {"columns": 3, "rows": 3}, 2),
    ],
)
def test_other_sizes_keep_the_contract_and_have_all_their_symmetries(name, options, images):
    game = make_game(name, **options)
    smallwits.check_game(game)
    assert len(game.symmetries(game.initial(1, "cpu"))[1].unique(dim=0)) == images


def test_a_hexapawn_move_is_three_times_the_square_and_the_way():
    game = make_game("hexapawn")
    state = game.initial(1, "cpu")
    for move in (3 * 7 + 1, 3 * 0 + 2, 3 * 8 + 0):
        assert game.legal_moves(state)[0, move]
        state = game.step(state, torch.tensor([move]))
    assert game.render(state) == ". O O\n. X .\nX . ."


@pytest.mark.parametrize("name", ["hexapawn", "hex", "mnk"])
def test_a_drawn_board_can_be_typed(name):
    game = make_game(name)
    graph = state_graph(game)
    for state in graph.states[:: len(graph) // 100, None]:
        assert torch.equal(game.parse(game.render(state)), state)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hexapawn", "xxx/.../ooo", "X opens, from the bottom row"),
        ("hex", "xoo/xo./x..", "play went on after a win"),
        ("hex", "x...", "give 9 squares, as in x../.../..."),
        ("connect4", "/".join(["." * 6] * 7), "or a whole board"),
        ("dots_and_boxes", "0,3,0", "line 0 cannot be drawn"),
        ("dots_and_boxes", "12", "each of 0 to 11"),
        ("dots_and_boxes", "a1", "give the lines as drawn"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(ValueError, match=cause):
        make_game(name).parse(text)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("connect4", {"columns": 9, "rows": 7}, "do not fit the bitboard"),
        ("mnk", {"k": 4}, "no line of game.k=4"),
        ("dots_and_boxes", {"rows": 6, "columns": 6}, "84 lines"),
        ("hex", {"size": 0}, "game.size=0 is not valid"),
    ],
)
def test_a_bad_size_is_refused(name, options, cause):
    with pytest.raises(ValueError, match=cause):
        make_game(name, **options)


def test_a_wide_board_defaults_to_a_minimax_that_looks_less_far():
    game = make_game("hex", size=7)
    assert spec_of(game).default_agent(game, "play") == "minimax"
    assert smallwits.load_agent("minimax", game).depth == 3
