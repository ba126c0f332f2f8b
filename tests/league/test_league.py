"""Whole leagues. Most are in Hexapawn, where an audit takes a moment."""

import csv
import shutil
import signal
import time
from importlib import import_module
from textwrap import dedent

import numpy as np
import psutil
import pytest

import smallwits
from smallwits.league import entrants, workers
from smallwits.league.board_referee import BoardReferee
from smallwits.league.entrants import Entrant, find_entrants
from smallwits.league.fingerprints import fingerprints
from smallwits.league.referee import Side
from smallwits.outside import examined, host

FIRST = "def move(p): return p.legal_moves[0]"
LAST = "def move(p): return p.legal_moves[-1]"
HEXAPAWN = "league", "agents=class", "entry=move", "game=hexapawn", "hydra.run.dir=out"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(examined, "HURRIED_SECONDS", 0.2)


def write(folder, **bots):
    for name, code in bots.items():
        (folder / f"{name}.py").parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.py").write_text(dedent(code))


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return {row["agent"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_each_kind_of_fault_is_listed_and_stops_no_other_agent(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(host, "LOAD_SECONDS", 1)
    monkeypatch.setattr(host, "MOST_LOST_SECONDS", 1)
    at_the_start = """
        import ctypes, faulthandler, os, sys
        def move(p):
            if abs(p.board).sum() == 6 and not p.board[1].any():
                {}
            return p.legal_moves[0]
    """
    once = {
        "raises": ("1 / 0", "ZeroDivisionError"),
        "illegal": ("return 99", "illegal move 99"),
        "exits": ("sys.exit()", "SystemExit"),
        "dies": ("os._exit(3)", "status 3"),
        "segfaults": ("faulthandler.disable(), ctypes.string_at(0)", "status -11"),
        "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        "asks": ("input()", "EOFError"),
        "hangs_in_c": ("sum(range(10**12))", "no answer within 0.5 s"),
    }
    never = {
        "typo": ("def move(p) return 0", "SyntaxError"),
        "misnamed": ("def play(p): return 0", "has no move"),
        "stuck": ("while True: pass", "while loading, it gave no answer"),
        "always_hangs": ("def move(p):\n    while True: pass", "withdrawn"),
    }
    write(tmp_path / "class", sound=FIRST, **{name: code for name, (code, _) in never.items()})
    write(tmp_path / "class", **{name: at_the_start.format(it[0]) for name, it in once.items()})
    assert cli(*HEXAPAWN, "move_seconds=0.5").code == 0
    rows, faults = table(tmp_path / "out/league.csv"), table(tmp_path / "out/faults.csv")
    for name, (_, words) in (once | never).items():
        assert words in faults[name]["fault"]
        assert words in (tmp_path / f"out/agents/{name}/audit.html").read_text()
        assert rows[name]["faults"] == "1"
        assert bool(rows[name]["rating"]) == (name in once)
    # X loses Hexapawn whatever it does first, so only a fault can be a mistake there.
    assert {int(rows[name]["mistakes"]) for name in once} == {int(rows["sound"]["mistakes"]) + 1}
    assert len({rows[name]["rating"] for name in once}) == 1


@pytest.mark.parametrize("state", ["", "calls = []"])
@pytest.mark.slow
def test_a_fault_loses_the_game_in_the_audit_so_no_good_verdict_hides_it(tmp_path, state):
    """The bot is perfect, but for one position. With state, it is audited by its games."""
    keeps = "calls.append(1); assert len(calls) < 6" if state else ""
    code = f"""
        import smallwits
        {state}
        def move(p):
            {keeps}
            assert p.board.any()
            return smallwits.PERFECT[p.state.tobytes()]
    """
    write(tmp_path, bot=code)
    referee = BoardReferee(game := smallwits.make_game("tictactoe"), [], 10)
    states = referee.levels.index.states
    moves = smallwits.load_agent("perfect", game).policy(states).argmax(1).tolist()
    with pytest.MonkeyPatch.context() as patch:
        answers = dict(zip((row.tobytes() for row in states.numpy()), moves, strict=True))
        patch.setattr(smallwits, "PERFECT", answers, raising=False)
        found, policy = referee.examination(Entrant("bot", f"{tmp_path}/bot.py:move"), 0)
    assert (found.verdict, found.nash_conv, len(found.faults)) == ("beatable", 1, 1)
    assert "X: fault" in found.html
    assert (policy is None) == bool(state)
    assert np.isnan(found.mistakes) if state else found.mistakes == 1


def test_a_bot_too_slow_to_replay_gets_its_count_and_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(examined, "TIME_BUDGET_SECONDS", 0)
    monkeypatch.setattr(examined, "SAMPLE_GAMES", 1)
    monkeypatch.setattr(examined, "HURRIED_SECONDS", 0.01)
    write(tmp_path, bot="from smallwits.agents.baselines import PerfectAgent as move")
    referee = BoardReferee(smallwits.make_game("hexapawn"), [], 10)
    found, policy = referee.examination(Entrant("bot", f"{tmp_path}/bot.py:move"), 0)
    assert (found.verdict, found.mistakes) == ("no verdict", 0)
    assert np.isnan(found.nash_conv) and policy is not None


def test_no_agent_sees_anothers_state(cli, tmp_path):
    vandal = """
        import builtins, numpy, random
        builtins.SEEN = numpy.SEEN = 1
        def move(p): return random.choice(p.legal_moves)
    """
    shy = """
        import builtins, numpy, random
        def move(p):
            assert not hasattr(builtins, "SEEN") and not hasattr(numpy, "SEEN")
            return random.choice(p.legal_moves)
    """
    write(tmp_path / "class", shy=shy, a=vandal)
    assert cli(*HEXAPAWN, "games=20").code == 0
    shy = table(tmp_path / "out/league.csv")["shy"]
    assert (shy["faults"], shy["mistakes"], shy["nash_conv"]) == ("0", "", "")
    assert float(shy["rating_low"]) < float(shy["rating"]) < float(shy["rating_high"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "openings"), [("tictactoe", 2), ("dots_and_boxes", 3), ("hexapawn", 5)]
)
def test_a_pairing_that_is_worked_out_agrees_with_a_long_match(tmp_path, game, openings):
    forfeits = "def move(p): return p.legal_moves[0] if sum(p.legal_moves) % 7 else None"
    mixed = """
        def move(p):
            return {m: (m + 1) / (sum(p.legal_moves) + len(p.legal_moves)) for m in p.legal_moves}
    """
    write(tmp_path, forfeits=forfeits, mixed=mixed)
    referee = BoardReferee(smallwits.make_game(game), [], 10, openings)
    pair = [Entrant(name, f"{tmp_path}/{name}.py:move") for name in ("forfeits", "mixed")]
    files = [str(tmp_path / f"{entrant.name}.npy") for entrant in pair]
    for entrant, file in zip(pair, files, strict=True):
        np.save(file, referee.examination(entrant, 0)[1])
    played = referee.pairing([Side(entrant, None) for entrant in pair], 2400, False, seed=0)
    assert played.faults[0] and played.variance**0.5 < 0.012
    assert referee.worked_out(files)[0, 1] == pytest.approx(
        played.score, abs=3 * played.variance**0.5
    )


def test_repeatable_bots_are_rated_over_openings_and_names_stay_text(cli, tmp_path):
    write(tmp_path / "class", **{"=1+1": FIRST, "<i>é #%": LAST, "_helper": "", "a b/bot": FIRST})
    (tmp_path / "class/notes.txt").touch()
    code, out, err = cli(*HEXAPAWN)
    assert code == 0 and "notes.txt" in err and "worked out exactly" in out
    rows, cross = table(tmp_path / "out/league.csv"), table(tmp_path / "out/crosstable.csv")
    assert rows.keys() == cross.keys() == {"'=1+1", "<i>é #%", "a b"}
    assert [*rows["a b"]] == [
        "agent",
        "rating",
        "rating_low",
        "rating_high",
        "mistakes",
        "nash_conv",
        "faults",
    ]
    assert float(cross["a b"]["'=1+1"]) == 0.5
    assert float(cross["a b"]["<i>é #%"]) not in (0, 0.25, 0.5, 0.75, 1)
    exact = smallwits.audit(
        smallwits.as_agent("class/=1+1.py:move", smallwits.make_game("hexapawn"))
    )
    assert float(rows["a b"]["nash_conv"]) == exact.nash_conv
    assert int(rows["a b"]["mistakes"]) == exact.mistakes
    index = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert "<i>" not in index and "&lt;i&gt;é #%" in index
    assert len([*tmp_path.glob("out/agents/*/audit.html")]) == 3


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_it_goes_on_after_a_stop_and_leaves_no_process(cli, spawn, tmp_path, stop):
    logs = "open('loads.txt', 'a').write(__file__ + '\\n')\n"
    waits = "import os\nwhile not os.path.exists('go'): pass\n"
    write(tmp_path / "class", a=logs + FIRST, b=logs + FIRST, z=waits + LAST)
    process, journal = (
        spawn(*HEXAPAWN, "move_seconds=100"),
        tmp_path / "out/.unfinished/results.jsonl",
    )
    while not journal.exists() or len(journal.read_bytes().splitlines()) < 2:
        assert process.poll() is None
        time.sleep(0.1)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)

    (tmp_path / "go").touch()
    (tmp_path / "loads.txt").unlink()
    write(tmp_path / "class", b=logs + LAST)
    assert "goes on with 1 of 3" in cli(*HEXAPAWN, "move_seconds=100").out
    assert "a.py" not in (tmp_path / "loads.txt").read_text()
    rows = table(tmp_path / "out/league.csv")
    assert rows["b"]["rating"] == rows["z"]["rating"] != rows["a"]["rating"]
    assert not journal.parent.exists()


@pytest.mark.slow
def test_a_runs_snapshots_are_rated_with_the_figures_that_the_run_logged(cli, tmp_path):
    keys = "game=hexapawn", "games=1000", "snapshots=true"
    run = smallwits.train(*keys, folder=tmp_path / "run", quiet=True)
    assert cli("league", "agents=run", "hydra.run.dir=out").code == 0
    found = {
        name: float(row["mistakes"]) for name, row in table(tmp_path / "out/league.csv").items()
    }
    assert found == {
        f"step {step}": n for step, n in zip(*run.history["audit/mistakes"], strict=True)
    }


@pytest.mark.slow
def test_a_seed_in_a_bots_file_does_not_make_every_game_the_same(cli, tmp_path):
    bot = "import random\nrandom.seed(0)\ndef act(p): return random.choice(p.legal_moves)"
    write(tmp_path, one=bot, two=bot)
    keys = "agents=[one.py:act,two.py:act]", "opening_moves=0", "games=100", "hydra.run.dir=out"
    assert cli("league", *keys).code == 0
    score = float(table(tmp_path / "out/crosstable.csv")["one.py:act"]["two.py:act"])
    assert score == pytest.approx(0.5, abs=0.15) and score != 0.5  # Two games, repeated, tie.


@pytest.mark.slow
def test_a_cribbage_league_agrees_with_a_match_and_a_fault_loses_the_game(cli, tmp_path):
    policy = """
        from smallwits.cribbage import Policy
        class Mine(Policy):
            def keep(self, view): return view.hand[:4]
            def peg(self, view): return {}
    """
    write(tmp_path, mine=policy.format("view.legal[0]"), broken=policy.format("1 / 0"))
    agents = "agents=[greedy,heuristic,mine.py:Mine,broken.py:Mine]"
    assert cli("league", agents, "games=400", "hydra.run.dir=out").code == 0
    cross = table(tmp_path / "out/crosstable.csv")
    assert [*cross] == ["heuristic", "greedy", "mine.py:Mine", "broken.py:Mine"]
    assert {*cross["broken.py:Mine"].values()} == {"broken.py:Mine", "0", ""}
    match = smallwits.match(*map(smallwits.load_agent, ("heuristic", "greedy")), games=20_000)
    assert float(cross["heuristic"]["greedy"]) == pytest.approx(match.win_rate, abs=0.06)


@pytest.mark.slow
def test_a_large_game_counts_mistakes_in_its_solved_positions(cli, tmp_path):
    write(
        tmp_path,
        sub="def act(o, c): return o.board.index(0) if sum(o.board) % 9 else None",
    )
    agents = "agents=[random,minimax,kaggle:sub.py]"
    assert cli("league", agents, "game=connect4", "games=10", "hydra.run.dir=out").code == 0
    cli("evaluate", "agent=random", "game=connect4", "games=2", "hydra.run.dir=one")
    rows = table(tmp_path / "out/league.csv")
    assert (
        int(rows["random"]["mistakes"])
        == len((tmp_path / "one/mistakes.csv").read_text().splitlines()) - 1
    )
    assert next(iter(rows)) == "minimax"
    assert 0 < int(rows["kaggle:sub.py"]["faults"]) < int(rows["kaggle:sub.py"]["mistakes"])


def examination(folder, code, move_seconds=10):
    write(folder, bot=code)
    referee = BoardReferee(smallwits.make_game("hexapawn"), [], move_seconds)
    return referee.examination(Entrant("bot", f"{folder}/bot.py:move"), 0)[0]


def test_a_fault_in_the_seat_that_must_lose_is_not_optimal(tmp_path):
    code = """
        from smallwits.agents.baselines import PerfectAgent
        class move(PerfectAgent):
            def policy(self, state):
                assert (self.game.player(state) < 0).all()
                return super().policy(state)
    """
    found = examination(tmp_path, code)
    assert found.verdict == "not optimal" and "A game that it forfeits" in found.html


def test_mistakes_judge_an_agents_own_best_moves_as_evaluate_does(tmp_path):
    code = """
        from smallwits.agents.baselines import PerfectAgent
        class move(PerfectAgent):
            def best_moves(self, state): return self.game.legal_moves(state)
    """
    found, game = examination(tmp_path, code), smallwits.make_game("hexapawn")
    assert found.mistakes == smallwits.audit(smallwits.load_agent("random", game)).mistakes > 0


@pytest.mark.slow
def test_loading_may_take_longer_than_a_move(tmp_path, monkeypatch):
    monkeypatch.setattr(examined, "SAMPLE_GAMES", 1)
    found = examination(tmp_path, f"import time\ntime.sleep(0.3)\n{LAST}", move_seconds=0.2)
    assert not (found.faults or found.withdrawal)


@pytest.mark.slow
def test_a_crash_that_no_game_can_bring_about_is_no_fault(tmp_path):
    code = """
        import os
        seats = set()
        def move(p):
            seats.add(p.player)
            return p.legal_moves[0] if len(seats) == 1 else os._exit(1)
    """
    found = examination(tmp_path, code)
    assert not (found.faults or found.withdrawal)


def test_a_fingerprint_follows_the_rules_and_helpers_but_no_other_agent(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path / "rules")
    write(tmp_path, **{"rules/own_nim": "from tests.games.nim import Nim\nclass Own(Nim): pass"})
    write(tmp_path / "class", a=FIRST, b=FIRST, **{"_lib/helper": ""})
    game, found = import_module("own_nim").Own(), find_entrants([f"{tmp_path}/class"], "move", None)

    def changes(file):
        before = fingerprints(game, found, tmp_path / "out")
        (tmp_path / file).write_text(f"{(tmp_path / file).read_text()} ")
        return [*map(str.__ne__, before, fingerprints(game, found, tmp_path / "out"))]

    assert changes("class/b.py") == [False, True]
    assert changes("class/_lib/helper.py") == changes("rules/own_nim.py") == [True, True]


@pytest.mark.slow
def test_a_damaged_run_in_a_folder_is_listed(cli, tmp_path, short_run):
    for name in "abc":
        shutil.copytree(short_run, tmp_path / "runs" / name)
    (tmp_path / "runs/a/checkpoint.pt").write_text("cut short")
    assert cli("league", "agents=runs", "hydra.run.dir=out").code == 0
    assert "damaged" in table(tmp_path / "out/faults.csv")["a"]["fault"]


def test_a_pattern_names_each_agent_by_what_it_matched(tmp_path):
    write(tmp_path, **{f"{name}/{file}": "" for name in "ab" for file in ("bot", "runner")})
    write(tmp_path, **{"c/Bot2": ""})
    found = find_entrants([f"{tmp_path}/*/bot.py"], "move", None)
    assert [(it.name, it.agent) for it in found] == [
        (n, f"{tmp_path}/{n}/bot.py:move") for n in "abc"
    ]
    with pytest.raises(ValueError, match="several Python files"):
        find_entrants([str(tmp_path)], "move", None)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name the agents"),
        (["agents=class"], "give entry=NAME"),
        (["agents=class", "entry=move", "adapter=a.py:wrap"], "give only one"),
        (["agents=class", "adapter=wrap"], "names no function"),
        (["agents=class", "adapter=absent.py:wrap"], "there is no file absent.py"),
        (["agents=class", "entry=absent"], "fewer than two agents can play"),
        (["agents=[random,minimx]"], "there is no agent minimx"),
        (["agents=clas", "entry=move"], "did you mean class?"),
        (["agents=random"], "needs two agents"),
        (["agents=[random,perfect,minimax,mcts]"], "takes 3 agents"),
        (["agents=[greedy,random]", "opening_moves=2"], "means nothing in Cribbage"),
        (["agents=[random,perfect]", "hydra.run.dir=class"], "already has a league.csv"),
    ],
)
def test_bad_input_is_refused_in_one_line(refusal, tmp_path, monkeypatch, arguments, words):
    monkeypatch.setattr(entrants, "MAX_ENTRANTS", 3)
    monkeypatch.setattr(workers, "CORES", 1)
    write(tmp_path / "class", a=FIRST, b=LAST)
    if "hydra.run.dir=class" in arguments:
        (tmp_path / "class/league.csv").touch()
    assert words in refusal("league", *arguments)
