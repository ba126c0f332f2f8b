import json
import shutil

import pytest

import smallwits
from smallwits.cli.terminal.board_game import TerminalGame


def test_playing_x_shows_your_marks_as_x_and_the_perfect_agent_punishes(cli):
    out = cli("play", "agent=perfect", "seed=0", typed="0\n1\n3\n").out
    assert "X . .      . 1 2\n. O .      3 . 5\n. . .      6 7 8" in out
    assert out.endswith("X X O\nX O .\nO . .\n\nThe agent wins.\n")


def test_playing_o_shows_your_marks_as_o(cli):
    out = cli("play", "agent=random", "seat=O", "seed=0", typed="4\n0\n").out
    opening = int(out.partition("The agent (X) plays ")[2][0])
    board = [line[:5].split() for line in out.splitlines() if line[1:2] == " " and line[0] in "XO."]
    marks = [mark for row in board[3:6] for mark in row]
    assert (marks[opening], marks[0 if opening == 4 else 4]) == ("X", "O")


def test_bad_moves_are_asked_again_and_the_end_of_input_is_quiet(cli):
    code, out, err = cli("play", "agent=perfect", typed="9\n-1\nfoo\n\n²\nundo\n4\n4\n")
    assert (code, err) == (0, "")
    assert out.count("That is not a legal move") == 6
    assert "nothing to undo" in out


def test_undo_takes_back_both_moves_and_the_hint_blocks(cli):
    out = cli("play", "agent=perfect", typed="0\n1\nHINT\nundo\nquit\n").out
    assert "Hint: play 6. With perfect play it is a draw." in out
    assert out.count("X . .      . 1 2") == 2


def test_with_no_agent_the_newest_run_is_used(cli, refusal):
    assert "there is no run under outputs/" in refusal("play", "game=tictactoe")
    for name in "ba":
        cli("train", "games=1", f"hydra.run.dir=outputs/{name}")
    assert "agent=outputs/a" in cli("play", "game=tictactoe").out


def test_analyze_puts_values_beside_the_solvers_verdicts(cli, short_run, tmp_path):
    out = cli("analyze", f"agent={short_run}", "position=XX.|OO.|...").out
    rows = {line.split()[0]: line for line in out.splitlines()[-5:]}
    assert rows["2"].split() == ["2", "1", "win", "at", "once", "<-", "its", "best", "move"]
    assert "draw" in rows["5"]
    assert all("loses in 2" in rows[move] for move in "678")
    assert not list(tmp_path.iterdir())


def test_evaluate_audits_plays_another_run_and_writes_a_result(cli, short_run, tmp_path):
    out = cli("evaluate", "agent=perfect", f"opponent={short_run}", "games=200").out
    result = json.loads(next(tmp_path.rglob("result.json")).read_text())
    assert "It cannot be beaten" in out
    assert (result["audit/mistakes"], result["match/loss_rate"], result["match/games"]) == (
        0,
        0,
        200,
    )
    assert result["match/loss_rate_high"] == pytest.approx(1.96**2 / (200 + 1.96**2), rel=1e-3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("analyze agent=perfect position=xxx/oo./...", "the game is over"),
        ("analyze agent=perfect position=xxx/.../...", "impossible, with 3 X and 0 O"),
        ("analyze agent=perfect position=xxx/ooo/...", "play went on after a win"),
        ("analyze agent=perfect position=100020000", "give 9 squares"),
        (
            "analyze agent=prefect",
            "there is no agent prefect; name a run's folder, random, minimax, perfect",
        ),
        ("analyze agent=.", "there is no checkpoint.pt"),
        ("play agent=perfect seat=z", "seat=z is not valid"),
        ("analyze agent=perfect hand=5h", "hand means nothing in TicTacToe"),
        ("play model=value_net", "unknown key model"),
        ("evaluate agent=perfect games=0", "games=0 is not valid"),
    ],
)
def test_bad_input_gets_one_line(refusal, arguments, words):
    assert words in refusal(*arguments.split())


def test_output_about_matchboxes_says_whether_a_bead_is_drawn(cli):
    out = cli("train", "model=matchbox", "games=1", "learner.loss=0", "hydra.run.dir=boxes").out
    assert "It can be beaten as X and as O when it plays a drawn bead" in out
    assert "Exact chances when it plays a drawn bead" in out
    for command in ("play", "evaluate"):
        assert "a drawn bead" in cli(command, "agent=boxes").out
        assert "a drawn bead" not in cli(command, "agent=boxes", "best_move=true").out
    out = cli("analyze", "agent=boxes", "position=..x/xox/..o").out
    assert "beads" in out
    assert ["0", "10", "win", "at", "once"] in [line.split()[:5] for line in out.splitlines()]


def test_a_sweeps_folder_points_to_its_runs(refusal, short_run, tmp_path):
    shutil.copytree(short_run, tmp_path / "sweep/0")
    assert "such as sweep/0" in refusal("play", "agent=sweep")


def test_in_a_lost_position_the_hint_is_the_longest_defence():
    agent = smallwits.load_agent("random")
    game = TerminalGame(agent, -1, 0)
    game.state = agent.game.parse("xo./.x./...")  # Any move but the block loses at once.
    assert game._hint() == "Hint: play 8. With perfect play it is a loss."


def test_a_setting_typed_as_a_flag_or_a_run_without_its_folder_gets_the_fix(refusal, short_run):
    assert "games=VALUE" in refusal("train", "--games", "5000")
    shutil.copytree(short_run, "outputs/rookie")
    assert "did you mean outputs/rookie?" in refusal("play", "agent=rookie")
