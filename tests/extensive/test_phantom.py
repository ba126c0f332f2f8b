"""The phantom games, against OpenSpiel and against the general walk."""

import random
import zlib

import pyspiel
import pytest
import torch

import smallwits
from smallwits.agents.information import SequenceTable
from smallwits.core.errors import UserError
from smallwits.games.hex import Hex
from smallwits.games.mnk import MNK
from smallwits.games.phantom.form import PhantomForm
from smallwits.games.phantom.spec import line_to
from smallwits.games.phantom_tictactoe import PhantomTicTacToe
from smallwits.outside.function import Position
from smallwits.solvers.extensive.large import large_form_of, masked
from tests.extensive.large import Scrambled, both_ways

PEERS = {"phantom_tictactoe": "phantom_ttt", "dark_hex": "dark_hex"}
SLOW = pytest.mark.slow


class Small(PhantomTicTacToe):
    def __init__(self, board):
        super(PhantomTicTacToe, self).__init__(board)


def random_games(name, games):
    """Yields each state of some games, beside OpenSpiel's."""
    game, draws = smallwits.make_game(name), random.Random(0)
    for _ in range(games):
        ours, theirs = game.initial(1, "cpu"), pyspiel.load_game(PEERS[name]).new_initial_state()
        while not theirs.is_terminal():
            yield game, ours, theirs
            move = draws.choice(theirs.legal_actions())
            ours, theirs = game.step(ours, torch.tensor([move])), theirs.child(move)
        yield game, ours, theirs


@pytest.mark.parametrize("name", PEERS)
def test_the_rules_and_the_tensor_are_openspiels_move_for_move(name):
    seen = set()
    for game, ours, theirs in random_games(name, 150):
        assert game.legal_moves(ours)[0].nonzero()[:, 0].tolist() == theirs.legal_actions()
        assert game.outcome(ours).item() == theirs.returns()[0]
        assert game.finished(ours).item() == theirs.is_terminal()
        if not theirs.is_terminal():
            assert game.player(ours).item() == 1 - 2 * theirs.current_player()
            tensor = theirs.information_state_tensor()
            assert game.cells(ours)[0].tolist() == tensor
            seen.add((game.render_line(ours), (theirs.current_player(), *tensor)))
            position = Position(None, 0, [], (), ours[0].numpy(), None)
            assert line_to(game, position) == theirs.history()
    assert len(seen) == len(dict(seen)) == len({theirs for _, theirs in seen})


@pytest.mark.parametrize("name", PEERS)
def test_a_shown_position_can_be_typed_back(name):
    for game, ours, theirs in random_games(name, 5):
        if not theirs.is_terminal():
            assert torch.equal(game.cells(game.parse(game.render_line(ours))), game.cells(ours))


@pytest.mark.parametrize("text", ["X,9", "0,0", "18", "O,9,10", "0,1,2", "-2", "bid", "X,2308"])
def test_an_impossible_position_is_refused(text):
    with pytest.raises(UserError, match="give the mover's tries"):
        smallwits.make_game("phantom_tictactoe").parse(text)


@pytest.mark.parametrize("board", [Hex(2), MNK(1, 5, 2), pytest.param(MNK(2, 3, 3), marks=SLOW)])
def test_the_gradient_agrees_with_the_general_walk(monkeypatch, board):
    game = Small(board)
    for seed in range(2):
        own, general = both_ways(monkeypatch, Scrambled(game, seed), PhantomForm.of(game))
        assert own.positions == general.positions
        for ours, theirs in zip(own.seats.values(), general.seats.values(), strict=True):
            assert ours.worst == pytest.approx(theirs.worst, abs=1e-12)
            assert ours.exploitability == pytest.approx(theirs.exploitability, abs=1e-12)


def test_a_subclass_does_not_get_the_gradient_of_the_rules_that_it_may_have_changed():
    assert large_form_of(Small(Hex(2))) is None


@SLOW
@pytest.mark.parametrize(
    ("name", "states", "nash_conv"),
    [("phantom_tictactoe", 5_990_669, 1.577464), ("dark_hex", 6_072_917, 1.83280)],
)
def test_uniform_play_has_the_published_figures(name, states, nash_conv):
    result = smallwits.audit(smallwits.load_agent("random", smallwits.make_game(name)))
    assert (result.positions, result.nash_conv) == (states, pytest.approx(nash_conv, abs=5e-6))


@SLOW
def test_an_example_looks_like_its_state_and_a_table_is_read_at_the_right_place():
    states = [ours for _, ours, theirs in random_games("dark_hex", 50) if not theirs.is_terminal()]
    game, state = smallwits.make_game("dark_hex"), torch.cat(states)
    assert torch.equal(game.observe(masked(game, state)), game.observe(state))
    assert not torch.equal(masked(game, state), state)
    form = large_form_of(game)
    cells = {sign: seat.tried.astype(float) for sign, seat in form.seats.items()}
    found, legal = SequenceTable(game, form, cells).policy(state), game.legal_moves(state)
    expected = (state[:, 1:2] | 1 << torch.arange(9)) * legal
    assert torch.equal(found[legal.sum(1) > 1].long(), expected[legal.sum(1) > 1])


def wins_at_dark_hex(observation, legal):
    """As X, it goes by its latest try alone."""
    replies = {-1: 2, 2: 5, 5: 6, 6: 3, 3: 0, 4: 6, 9: 1, 10: 4, 12: 4, 13: 7, 14: 4, 15: 7, 16: 8}
    *_, latest = -1, *(it for it in observation if it >= 0)
    return replies[latest] if replies.get(latest) in legal else legal[0]


@SLOW
def test_a_function_is_asked_only_where_its_own_moves_lead():
    asked = set()

    def lowest(position):
        asked.add((position.player, position.observation))
        assert len(position.legal_moves) > 1 and not len(position.state)
        return position.legal_moves[0]

    agent = smallwits.as_agent(lowest, smallwits.make_game("dark_hex"))
    assert smallwits.audit(agent).nash_conv == pytest.approx(2) and len(asked) < 500
    assert smallwits.match(agent, smallwits.load_agent("random", agent.game), 100).games == 100


@SLOW
def test_an_agent_that_draws_its_moves_gets_no_figure():
    game = smallwits.make_game("dark_hex")
    result = smallwits.audit(smallwits.as_agent(lambda it: random.choice(it.legal_moves), game))
    assert result.varies and "audit/nash_conv" not in result.metrics()


@SLOW
def test_a_forced_win_is_optimal_as_a_function_and_as_an_openspiel_policy():
    def function(position):
        return wins_at_dark_hex(position.observation, position.legal_moves)

    class Policy:
        def action_probabilities(self, state):
            board, tries = torch.tensor(state.information_state_tensor()).view(2, 9, 9)
            seen = [cell + 9 * int(board[cell, 3]) for cell in tries.nonzero()[:, 1].tolist()]
            return {wins_at_dark_hex(seen, state.legal_actions()): 1.0}

    for agent in (function, Policy()):
        assert smallwits.audit(smallwits.as_agent(agent, smallwits.make_game("dark_hex"))).optimal


@SLOW
def test_an_agent_that_keeps_state_is_found_out_before_a_good_verdict(monkeypatch):
    monkeypatch.setattr("smallwits.evaluation.extensive.answers.SAMPLE_GAMES", 0)
    openings = []

    def tires(position):
        openings.extend([0] * (position.player > 0 and max(position.observation) < 0))
        if openings[1:]:
            return position.legal_moves[0]
        return wins_at_dark_hex(position.observation, position.legal_moves)

    result = smallwits.audit(smallwits.as_agent(tires, smallwits.make_game("dark_hex")))
    assert result.varies and not result.optimal


@SLOW
@pytest.mark.parametrize(
    ("name", "checksum"), [("phantom_tictactoe", 1206022371), ("dark_hex", 190101659)]
)
def test_the_states_keep_the_order_that_stored_runs_of_cfr_depend_on(name, checksum):
    """Such a run is too large to keep as a fixture."""
    assert zlib.crc32(large_form_of(smallwits.make_game(name)).signature.numpy()) == checksum
