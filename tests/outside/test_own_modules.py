"""Each copy of an agent from a file has its own modules."""

import sys

import pytest

import smallwits
from smallwits import cribbage

AT_THE_TOP = "import utils\ndef act(position): return utils.pick(position.legal_moves)"
LATE = "def act(position):\n    import utils\n    return utils.pick(position.legal_moves)"
ELSEWHERE = (
    "import os, sys\n"
    "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n"
    f"{AT_THE_TOP}"
)
IN_A_PACKAGE = "from utils.moves import pick\ndef act(position): return pick(position.legal_moves)"


def student(folder, main, helper, helper_name="utils.py"):
    (folder / helper_name).parent.mkdir(parents=True)
    (folder / helper_name).write_text(helper)
    (folder / "main.py").write_text(main)
    return folder / "main.py"


@pytest.mark.parametrize(
    ("main", "helper"),
    [
        (AT_THE_TOP, "utils.py"),
        (LATE, "utils.py"),
        (ELSEWHERE, "lib/utils.py"),
        (IN_A_PACKAGE, "utils/moves.py"),
    ],
)
@pytest.mark.slow
def test_two_students_each_play_their_own_moves(tmp_path, main, helper):
    folder = tmp_path / "class-packages"  # Its name must not make it pass for a library's.
    first, last = (
        smallwits.as_agent(f"{student(folder / pick, main, f'pick = {pick}', helper)}:act")
        for pick in ("min", "max")
    )
    assert [agent.move("x../.o./...") for agent in (first, last, first)] == [1, 8, 1]
    plain = smallwits.match(lambda it: it.legal_moves[0], lambda it: it.legal_moves[-1], 20, 0, 2)
    assert smallwits.match(first, last, 20, 0, 2) == plain
    assert "utils" not in sys.modules


def test_a_module_of_the_callers_is_neither_used_nor_replaced(monkeypatch, tmp_path):
    student(tmp_path / "mine", "", "pick = min")
    monkeypatch.syspath_prepend(tmp_path / "mine")
    own = __import__("utils")
    monkeypatch.setitem(sys.modules, "utils", sys.modules.pop("utils"))
    agent = smallwits.as_agent(f"{student(tmp_path / 'theirs', LATE, 'pick = max')}:act")
    assert agent.move("x../.../...") == 8
    assert sys.modules["utils"] is own


@pytest.mark.parametrize("name", ["main.py:act", "main:act"])
def test_state_in_a_helper_starts_afresh_too(monkeypatch, tmp_path, name):
    helper = "calls = []\ndef pick(moves): return calls.append(0) or moves[-1 if calls[1:] else 0]"
    monkeypatch.chdir(student(tmp_path / "bot", LATE, helper).parent)
    result = smallwits.audit(smallwits.as_agent(name))
    assert (result.is_exact, result.goes_by_position) == (True, False)


@pytest.mark.slow
def test_two_cribbage_policies_each_use_their_own_modules(tmp_path):
    main = (
        "from smallwits.cribbage import Policy\n"
        "class Bot(Policy):\n"
        "    def keep(self, view): return view.hand[:4]\n"
        "    def peg(self, view):\n"
        "        import utils\n"
        "        return utils.pick(view.legal)\n"
    )
    paths = [student(tmp_path / pick, main, f"pick = {pick}") for pick in ("min", "max")]
    bots = [smallwits.load_agent(f"{path}:Bot", trust=[str(path)]) for path in paths]

    def plain(pick):
        rules = {"keep": lambda _, view: view.hand[:4], "peg": lambda _, view: pick(view.legal)}
        return type("Plain", (cribbage.Policy,), rules)()

    expected = cribbage.match(plain(min), plain(max), 20).metrics()
    assert cribbage.match(*bots, 20).metrics() == expected


def test_what_an_agent_prints_is_dropped(cli, tmp_path):
    (tmp_path / "chatty.py").write_text(
        "import sys\n"
        "print('chatter')\n"
        "def act(position):\n"
        "    print('chatter'); print('chatter', file=sys.stderr)\n"
        "    return position.legal_moves[0]"
    )
    _, out, err = cli("evaluate", "agent=chatty.py:act", "games=2")
    assert "mistakes      1,869" in out
    assert "chatter" not in out + err


def test_an_agent_that_asks_for_input_is_refused_at_once(cli, tmp_path):
    (tmp_path / "asks.py").write_text("import sys\nsys.stdin.buffer\nmove = input('Your move')")
    assert "cannot ask for input" in cli("evaluate", "agent=asks.py:move", typed="4\n").err
