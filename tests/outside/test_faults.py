"""Agents that are slow, random or broken."""

import random
import shlex
import signal
import sys
from xml.etree import ElementTree

import psutil
import pyspiel
import pytest
import torch

import smallwits
from smallwits.evaluation import audit, match
from smallwits.outside.program import words_of
from tests.runs import wait_for

CENTRE = "in .../.x./... with O to move"
FAULTY = """
import sys, time
import smallwits

def at_centre(fault):
    def agent(position):
        is_centre = position.board.any(1).tolist() == position.board.any(0).tolist() == [0, 1, 0]
        return fault() if is_centre else position.legal_moves[0]
    return agent

def hang():
    while True:
        try:
            time.sleep(10)
        except Exception:
            pass

def fall_back():
    try:
        time.sleep(10)
    except:
        return 0

illegal = at_centre(lambda: 4)
nothing = at_centre(lambda: None)
unsummed = at_centre(lambda: {0: 0.2})
raises = at_centre(lambda: {}["key"])
exits = at_centre(sys.exit)
hangs = at_centre(hang)
falls_back = at_centre(fall_back)

class Batch(smallwits.Agent):
    game = smallwits.make_game("tictactoe")

    def policy(self, state):
        assert not (state == self.game.parse(".../.x./...")).all(1).any(), "not here"
        legal = self.game.legal_moves(state)
        return legal / legal.sum(1, keepdim=True)
"""
PROGRAM = """
import json, os, subprocess, sys, time
child = subprocess.Popen(["sleep", "600"])
with open("pids.new", "w") as file:
    print(os.getpid(), child.pid, file=file)
os.rename("pids.new", "pids")
for asked in map(json.loads, sys.stdin):
    if asked["legal_moves"] == [0, 1, 2, 3, 5, 6, 7, 8]:
        {fault}
    print(asked["legal_moves"][0], flush=True)
"""


def leftmost(position):
    return position.legal_moves[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("illegal", "made the illegal move 4"),
        ("nothing", "answered None"),
        ("unsummed", "give probabilities that sum to 1"),
        ("raises", "raised KeyError: 'key' (faulty.py, line 27)"),
        ("exits", "raised SystemExit"),
        ("hangs", "gave no answer within 1 s"),
        ("falls_back", "gave no answer within 1 s"),
        ("Batch", "raised AssertionError: not here"),
    ],
)
def test_a_fault_gets_one_line_with_the_position(refusal, tmp_path, name, words):
    (tmp_path / "faulty.py").write_text(FAULTY)
    line = refusal(
        "evaluate", f"agent=faulty.py:{name}", f"move_seconds={1 if 'within' in words else 60}"
    )
    assert words in line
    assert CENTRE in line


def program(folder, fault):
    (folder / "engine.py").write_text(PROGRAM.format(fault=fault))
    return f"agent=exec:{shlex.quote(sys.executable)} engine.py"


def are_gone(folder):
    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(is_gone(int(pid)) for pid in (folder / "pids").read_text().split())


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("print(4, flush=True); continue", "made the illegal move 4"),
        ("print('thinking', flush=True)", "printed 'thinking', which is not a move"),
        ("sys.exit('out of ideas')", "ended with status 1 (out of ideas)"),
        ("time.sleep(600)", "gave no answer within 3 s"),
    ],
)
@pytest.mark.slow
def test_a_faulty_program_is_named_and_ended_with_its_children(refusal, tmp_path, fault, words):
    line = refusal(
        "evaluate", program(tmp_path, fault), f"move_seconds={3 if 'sleep' in fault else 60}"
    )
    assert words in line
    assert ("flush each line" in line) == ("sleep" in fault)
    assert CENTRE in line
    wait_for(lambda: are_gone(tmp_path))


@pytest.mark.parametrize("stop", [None, signal.SIGTERM])
@pytest.mark.slow
def test_a_program_does_not_outlive_its_command(spawn, tmp_path, stop):
    process = spawn("evaluate", program(tmp_path, "time.sleep(600)" if stop else "pass"))
    wait_for((tmp_path / "pids").exists)
    if stop:
        process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=120)[1]
    assert bool(process.returncode) == bool(stop)
    wait_for(lambda: are_gone(tmp_path))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("absent.py:f", "there is no file absent.py"),
        ("bot.py:g", "bot.py has no g; choose f"),
        ("bot.py", "say what to take from bot.py"),
        ("bot.py:DEPTH", "is not an agent"),
        ("broken.py:f", "SyntaxError"),
        ("absent:f", "No module named 'absent'"),
        ("exec:./absent", "cannot start ./absent (No such file or directory)"),
        ("exec:", "write a command"),
        ("openspiel:bot.py:f", "is not an OpenSpiel agent"),
        ("pettingzoo:bot.py:DEPTH", "is not a PettingZoo policy"),
        ("bot.py:two", "it gets one argument, which has .board"),
        ("bot.py:board", "it gets one argument, which has .board"),
        ("engine.sh", "name a program as exec:engine.sh"),
        ("weights.pt", "write a function act(position)"),
        ("broken.onnx", "cannot load broken.onnx"),
    ],
)
def test_a_name_that_leads_to_no_agent_is_refused(refusal, tmp_path, name, words):
    (tmp_path / "bot.py").write_text(
        "DEPTH = 3\nf = lambda position: 0\ntwo = lambda board, player: 0\nboard = lambda it: it[0]"
    )
    for broken in ("broken.py", "broken.onnx", "engine.sh", "weights.pt"):
        (tmp_path / broken).write_text("def f(")
    assert words in refusal("evaluate", f"agent={name}")


def test_a_file_is_read_as_windows_saves_it(cli, tmp_path):
    (tmp_path / "BOT.PY").write_bytes(b"\xef\xbb\xbfdef f(position):\r\n    return 4\r\n")
    assert cli("analyze", "agent=BOT.PY:f").code == 0


def test_a_command_keeps_its_backslashes_on_windows():
    command = r'C:\bots\engine.exe "C:\My Books\a#1.bin"'
    assert words_of(command, on_windows=True) == [r"C:\bots\engine.exe", r"C:\My Books\a#1.bin"]
    assert words_of(r"./my\ engine '#1'", on_windows=False) == ["./my engine", "#1"]


@pytest.mark.slow
def test_a_slow_agent_is_asked_only_where_its_own_play_leads(cli, monkeypatch, tmp_path):
    everywhere = smallwits.audit(leftmost)
    for module in (audit, match):
        monkeypatch.setattr(module, "TIME_BUDGET_SECONDS", 1e-6)
    reached = smallwits.audit(leftmost)

    def positions(state, seat):
        if state.is_terminal():
            return set()
        is_own, moves = state.current_player() == seat, state.legal_actions()
        later = (positions(state.child(move), seat) for move in moves[: 1 if is_own else None])
        return {str(state)}.union(*later) if is_own else set().union(*later)

    opening = pyspiel.load_game("tic_tac_toe").new_initial_state()
    assert reached.asked == len(positions(opening, 0) | positions(opening, 1))
    assert reached.seats == everywhere.seats
    assert 0 < reached.mistakes < everywhere.mistakes
    assert "audit/mistakes" not in reached.metrics()
    assert smallwits.audit(leftmost, whole=True).metrics() == everywhere.metrics()

    (tmp_path / "bot.py").write_text("def f(position): return position.legal_moves[0]")
    out = cli("evaluate", "agent=bot.py:f").out
    assert f"in {reached.asked} of 4,520 unfinished positions" in out
    assert "asked only where its own play leads" in out
    assert "10 games" in out


@pytest.mark.slow
def test_an_agent_that_varies_is_noticed_and_never_proved(cli, tmp_path):
    perfect, choose = smallwits.load_agent("perfect"), random.Random(0).choice

    def any_best(position):
        text = "".join(".xo"[cell] for cell in position.board.ravel())
        return choose(perfect.best_moves(perfect.game.parse(text))[0].nonzero()[:, 0].tolist())

    result = smallwits.audit(any_best, whole=False)
    assert str(result).endswith("as its answers vary; no verdict")
    assert "audit/nash_conv" not in result.metrics()
    assert smallwits.prove(any_best).result == "unfinished"


@pytest.mark.parametrize("seed", range(8))
def test_an_agent_that_varies_only_in_its_first_move_is_noticed(seed):
    choose = random.Random(seed).choice

    def bot(position):
        return (
            choose([0, 1])
            if position.legal_moves == [0, 1, 2, 3, 5, 6, 7, 8]
            else leftmost(position)
        )

    assert smallwits.audit(bot).varies


def test_an_agent_object_is_watched_in_a_match_and_an_analysis_too():
    class Centre(smallwits.Agent):
        game = smallwits.make_game("tictactoe")

        def policy(self, state):
            return torch.eye(9)[[4] * len(state)]

    with pytest.raises(ValueError, match="distribution over legal moves, in "):
        smallwits.match(Centre(), smallwits.load_agent("random"))
    with pytest.raises(ValueError, match=CENTRE):
        smallwits.analyze(Centre(), ".../.x./...")


def test_openspiels_mcts_gets_a_sample_and_a_game_that_it_lost():
    game = pyspiel.load_game("tic_tac_toe")
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 20, 100, True, 0, False)
    result = smallwits.audit(bot)
    assert result.varies
    assert 0 < result.metrics()["sampled/mistakes"] < result.asked
    lost, state = result.losing_game, game.new_initial_state()
    for move in lost.moves:
        state.apply_action(move)
    assert (state.returns()["XO".index(lost.seat)], lost.certain) == (-1, False)


@pytest.mark.parametrize("name", ["tictactoe", "connect4", "hex", "dots_and_boxes", "hexapawn"])
def test_the_losing_game_fits_80_columns_and_draws_each_move(name):
    game = smallwits.make_game(name)
    lost = smallwits.prove(smallwits.as_agent(leftmost, game), "xo"[name == "hexapawn"]).losing_game
    assert max(map(len, str(lost).splitlines())) <= 80
    texts = [part.text or "" for part in ElementTree.fromstring(lost._repr_svg_()).iter()]
    assert [int(text[3:]) for text in texts if text[:3] in ("X: ", "O: ")] == lost.moves
