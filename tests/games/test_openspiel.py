import json

import pyspiel
import pytest
import torch

import smallwits

SMALL = ["nim(pile_sizes=1;2;3)", "clobber(rows=3,columns=3)", "y(board_size=3)"]


def their_nash_conv(name, agent):
    """OpenSpiel's own figure, for the agent's policy at each of its histories."""
    theirs, game, table = pyspiel.load_game(name), agent.game, {}

    def visit(state, ours):
        if not state.is_terminal():
            policy = agent.policy(ours)[0].double()
            policy /= policy.sum()
            moves = state.legal_actions()
            table[state.information_state_string()] = [(m, float(policy[m])) for m in moves]
            for move in moves:
                visit(state.child(move), game.step(ours, torch.tensor([move])))

    visit(theirs.new_initial_state(), game.initial(1, "cpu"))
    return pyspiel.nash_conv(theirs, table)


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.slow
def test_a_game_trains_by_its_name_and_gets_openspiels_nash_conv(cli, tmp_path, name):
    code, _, err = cli(
        "train", "game=openspiel", f"game.name={name}", "games=20", "hydra.run.dir=run"
    )
    assert code == 0, err
    result = json.loads((tmp_path / "run/result.json").read_text())
    assert result["audit/nash_conv"] == pytest.approx(
        their_nash_conv(name, smallwits.load_agent("run"))
    )
    assert result["audit/nash_conv"] > 0
    longer = smallwits.train("resume=run", "games=20000").result
    assert longer["audit/mistakes"] < result["audit/mistakes"] / 2


@pytest.mark.parametrize("name", SMALL[::2])
def test_so_does_a_policy_that_mixes(name):
    agent = smallwits.load_agent("random", smallwits.make_game("openspiel", name=name))
    assert smallwits.audit(agent).nash_conv == pytest.approx(their_nash_conv(name, agent))


def test_its_tictactoe_is_audited_as_ours_is():
    theirs = smallwits.make_game("openspiel", name="tic_tac_toe")
    audits = [smallwits.audit(smallwits.load_agent("random", game)) for game in (theirs, None)]
    assert audits[0].metrics() == pytest.approx(audits[1].metrics())


def test_a_game_that_outlasts_its_stated_length_is_played_to_its_end():
    game = smallwits.make_game("openspiel", name="hex(board_size=2,swap=true)")
    result = smallwits.audit(smallwits.load_agent("random", game))
    assert result.seats["X"].versus_random.draw == 0
    assert result.game_value == -1  # With the swap, the second player wins.


def test_positions_that_look_alike_are_told_apart_where_the_moves_before_matter():
    name = "go(board_size=2,max_game_length=7)"
    agent = smallwits.load_agent("random", smallwits.make_game("openspiel", name=name))
    assert smallwits.audit(agent).nash_conv == pytest.approx(their_nash_conv(name, agent))


@pytest.mark.parametrize("name", ["mancala", "chess"])
def test_a_large_game_plays_as_openspiel_does(name):
    game, state = (
        smallwits.make_game("openspiel", name=name),
        pyspiel.load_game(name).new_initial_state(),
    )
    ours, x, generator = (
        game.initial(1, "cpu"),
        state.current_player(),
        torch.Generator().manual_seed(0),
    )
    assert game.large
    while not state.is_terminal():
        legal = game.legal_moves(ours)
        assert legal[0].nonzero()[:, 0].tolist() == state.legal_actions()
        assert (game.player(ours) == 1) == (state.current_player() == x)
        assert torch.equal(game.step(ours, legal.byte().argmin(1)), ours)
        ours = game.step(ours, move := torch.multinomial(legal.float(), 1, generator=generator)[0])
        state.apply_action(int(move))
    assert game.finished(ours)
    assert game.outcome(ours) == state.returns()[x]


def test_a_position_is_typed_by_numbers_or_names_and_fits_80_columns(cli):
    game = smallwits.make_game("openspiel", name="chess")
    state = pyspiel.load_game("chess").new_initial_state()
    assert torch.equal(game.parse("e4"), game.parse(str(state.string_to_action("e4"))))
    out = cli("play", "game=openspiel", "game.name=chess", typed="quit\n").out
    assert "=Nf3" in out
    assert max(len(line) for line in out.splitlines() if "=" in line) <= 80


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("tiny_hanabi", "is not zero-sum"),
        ("matrix_rps", "is not played in turns"),
        ("chinese_checkers(players=3)", "is not for two players but 3"),
        ("checkers(rows=4,columns=4)", "is over before its first move"),
        ("clober", "did you mean clobber?"),
        ("clobber(row=3)", "Unknown parameter 'row'"),
    ],
)
def test_any_other_is_refused_with_the_reason(refusal, name, words):
    assert words in refusal("train", "game=openspiel", f"game.name={name}")
