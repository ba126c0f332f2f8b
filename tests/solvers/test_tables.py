"""Large tables: their size limits, and when they are kept in memory and on disk."""

import errno
import importlib
import re
import sys
import threading
from collections import deque
from dataclasses import make_dataclass
from fractions import Fraction
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

import smallwits
from smallwits import make_game
from smallwits.games.tictactoe import TicTacToe
from smallwits.runtime.jit import imported_modules
from smallwits.solvers import cache_keys, limits, soundness, store, tables
from smallwits.solvers.cache_keys import rules_key
from smallwits.solvers.graph import state_graph
from smallwits.solvers.size import Size, size_of, surely_over
from smallwits.solvers.tables import table_of
from tests.games.nim import Nim

RARE_RULE = """
from tests.games.nim import Nim
import rare_constants

class Rare(Nim):
    # Its extra rule applies only after many takes of one stone, which random games never reach.
    version = rare_constants.VERSION

    def initial(self, batch, device):
        return super().initial(batch, device)[:, [0, 1, 0]]

    def step(self, state, move):
        after = super().step(state, move)[:, [0, 1, 0]]
        after[:, 2] *= state[:, 2] * (move == 0) > 0
        after[after[:, 2] == rare_constants.JUMP_AT, 0] -= 1
        return after
"""


class VersionedNim(Nim):
    version = 1


def fresh_table(game):
    """The table as a new process would get it, with nothing cached in memory."""
    tables.solved_once.cache_clear()
    return table_of(game)


@pytest.fixture
def solves(monkeypatch):
    """A list that grows by one for each game that is solved."""
    calls, solve = [], tables.solve
    monkeypatch.setattr(tables, "solve", lambda levels: calls.append(levels) or solve(levels))
    return calls


def solved(capsys):
    return "Solving" in capsys.readouterr().err


def test_symmetric_positions_share_one_node(all_large):
    table = table_of(TicTacToe())
    assert (len(table.levels.index), table.positions) == (627, 4520)


@pytest.mark.parametrize(
    "members",
    [
        {
            "symmetries": lambda g, s: (
                TicTacToe.symmetries(g, s)[0][:, :2],
                torch.arange(9).expand(2, 9),
            )
        },
        {
            "symmetries": lambda g, s: (
                TicTacToe.symmetries(g, s)[0][:, :2],
                TicTacToe.symmetries(g, s)[1][:2],
            )
        },
        {"initial": lambda g, n, d: torch.tensor([[1, -1, 0, 0, 0, 0, 0, 0, 0]] * n).char()},
    ],
    ids=["wrong", "no group", "a lopsided opening"],
)
def test_symmetries_that_would_falsify_a_table_are_not_used(all_large, monkeypatch, members):
    game = type("Odd", (TicTacToe,), members)()
    table = table_of(game)
    monkeypatch.setattr(limits, "SMALL", 10_000)
    assert len(table.levels.index) == table.positions == (~state_graph(game).is_finished).sum()


def test_a_symmetry_that_fails_in_one_position_is_found_and_left_out(
    all_large, monkeypatch, capsys
):
    class OneSided(TicTacToe):
        version = 1

        def outcome(self, state):
            odd = (state == self.parse_cells("xoxxoo...")).all(1)
            return super().outcome(state) + odd

        def parse_cells(self, text):
            return torch.tensor(["o.x".index(mark) - 1 for mark in text])

    monkeypatch.setattr(soundness, "SAMPLE", 1)
    assert len(table_of(OneSided()).levels.symmetry) == 1
    assert "symmetries is wrong in some position" in capsys.readouterr().err
    assert len(fresh_table(OneSided()).levels.symmetry) == 1
    assert not solved(capsys)


@pytest.mark.parametrize(
    "holder",
    [
        lambda k: SimpleNamespace(k=k),
        lambda k: nn.ConstantPad1d(1, k),
        lambda k: deque([Fraction(1, k)]),
        lambda k: {"k": k}.get,
        lambda k: partial(pow, k),
        lambda k: re.compile("x" * k),
        lambda k: torch.arange(10_000).index_fill(0, torch.tensor(5000), k),
        lambda k: np.full(3, k),
    ],
)
def test_whatever_a_game_holds_is_in_its_key(holder):
    def digest(k):
        game = VersionedNim()
        game.held = holder(k)
        return rules_key(game).digest()

    assert digest(1) == digest(1) != digest(2)


MISERE = ["the last stone loses"]


class EitherNim(Nim):
    version = 1

    def __init__(self, stones, rule):
        super().__init__(stones)
        self.rule = rule

    def outcome(self, state):
        return super().outcome(state) * (-1 if self.rule is MISERE else 1)


def test_a_kept_solution_is_of_rules_that_compare_a_setting_by_identity():
    assert table_of(EitherNim(9, MISERE)).game_value == -1  # In normal play, X wins with 9.


def test_a_setting_that_is_changed_in_place_never_alters_another_games_solution():
    class ListedNim(Nim):
        version = 1

        def initial(self, batch, device):
            return Nim(self.heap[0]).initial(batch, device)

    first, second = ListedNim(12), ListedNim(12)
    first.heap, second.heap = [10], [10]
    size_of(first)
    first.heap[0] = 12
    assert table_of(second).game_value == 1


def test_settings_in_slots_are_in_the_key():
    class Slotted(Nim):
        __slots__ = "max_length", "stones"
        version = 1

    assert (table_of(Slotted(10)).game_value, table_of(Slotted(12)).game_value) == (1, -1)


@pytest.mark.parametrize(
    ("game_class", "held"),
    [
        (Nim, None),
        (type("Subclass", (VersionedNim,), {}), None),
        (VersionedNim, threading.Lock()),
        (VersionedNim, cache(lambda: 1)),
        (VersionedNim, make_dataclass("Local", ["k"], slots=True)(1)),
        (VersionedNim, fresh_table),
        (VersionedNim, Nim(3)),
        (VersionedNim, object()),
    ],
    ids=[
        "no version",
        "an inherited version",
        "a lock",
        "a lambda",
        "a local class",
        "a function",
        "an object",
        "a sentinel",
    ],
)
def test_a_game_with_no_key_is_solved_and_not_kept(all_large, capsys, game_class, held):
    game = game_class(30)
    game.held = held
    assert table_of(game).game_value == 1
    assert "not keeping it" in capsys.readouterr().err
    assert not all_large.exists()


@pytest.mark.parametrize(
    "name", ["connect4", "mnk", "hex", "dots_and_boxes", "hexapawn", "openspiel"]
)
def test_playing_a_built_in_game_does_not_change_its_key(name):
    game = make_game(name)
    before = rules_key(game)
    game.render(game.successors(game.initial(1, "cpu"))[:, 0])
    assert None is not before == rules_key(game)


def test_an_edit_to_a_built_in_games_source_makes_its_table_stale(all_large, monkeypatch, capsys):
    inherited = {cls.__module__ for cls in TicTacToe.__mro__} - {"abc", "builtins"}
    assert inherited <= imported_modules(TicTacToe.__module__)
    table_of(TicTacToe())
    capsys.readouterr()
    monkeypatch.setattr(cache_keys, "source_digest", lambda module: "edited")
    table_of(TicTacToe())
    assert solved(capsys)


def test_a_version_lets_a_solution_outlast_the_call_until_a_setting_changes(table_folder, solves):
    for game, expected in (Nim(10), 2), (VersionedNim(10), 1):
        solves.clear()
        agent = smallwits.load_agent("random", game)
        assert [smallwits.audit(agent).game_value for _ in range(2)] == [1, 1]
        assert len(solves) == expected
        game.stones = game.max_length = 12
        assert smallwits.audit(agent).game_value == -1


def test_two_projects_with_a_module_of_one_name_keep_two_tables(monkeypatch):
    paths = set()
    for project in ("a", "b"):
        monkeypatch.setitem(globals(), "__file__", f"{project}/game.py")
        paths.add(store.path_of(VersionedNim(10)))
    assert len(paths) == 2


def test_a_command_solves_a_game_with_no_version_at_most_once(cli, solves):
    cli("train", "game._target_=tests.games.nim.Nim", "games=200", "hydra.run.dir=run")
    assert len(solves) == 1
    smallwits.load_agent("run", trust=[Nim.__module__])
    assert len(solves) == 1
    keys = "agent=run", f"trust=[{Nim.__module__}]", "opponent=perfect", "games=2"
    assert cli("evaluate", *keys).code == 0
    assert len(solves) == 2


def test_a_state_that_outgrows_the_openings_type_is_not_cut():
    class Counted(Nim):
        def initial(self, batch, device):
            return torch.tensor([[self.stones, 1, 0]] * batch, dtype=torch.int8)

        def step(self, state, move):
            return torch.cat([super().step(state, move), state[:, 2:] + 256 * move[:, None]], 1)

    assert table_of(Counted(6)).levels.index.states[:, 2].unique().tolist() == [0, 256, 512, 768]


def test_a_sample_is_even_over_positions_and_always_the_same(all_large, graph):
    table = table_of(TicTacToe())
    assert sorted(table.sample(10**6).tolist()) == sorted(graph.states[~graph.is_finished].tolist())
    assert torch.equal(table.sample(100), table.sample(100))


def test_a_wrong_max_length_and_a_cycle_are_refused():
    class Short(TicTacToe):
        max_length = 8

    class Circular(Nim):
        def step(self, state, move):
            return super().step(state, move - 3 * (move == 2) * (state[:, 0] < 5))

    for game in (Short(), Circular()):
        with pytest.raises(ValueError, match="can outlast max_length"):
            table_of(game)


@pytest.mark.parametrize(
    ("name", "options"), [("hex", {"size": 5}), ("connect4", {"columns": 6, "rows": 5})]
)
def test_a_huge_game_is_refused_without_a_walk(monkeypatch, name, options):
    monkeypatch.delattr(tables, "find_levels")
    with pytest.raises(ValueError, match=r"100,000,000 positions.*use prove"):
        smallwits.audit(smallwits.load_agent("random", make_game(name, **options)))


def test_each_size_on_the_ladder():
    games = [make_game("connect4", columns=columns, rows=4) for columns in (4, 5)]
    games += [make_game("hex", size=5), make_game("connect4")]
    assert [*map(size_of, games)] == [Size.SMALL, Size.LARGE, Size.TOO_LARGE, Size.TOO_LARGE]


def test_the_estimate_never_refuses_a_game_that_fits():
    sizes = [(make_game("connect4", columns=6, rows=4), 69_639_769), (TicTacToe(), 4520)]
    for game, positions in [*sizes, (Nim(100), 198)]:
        assert not surely_over(game, positions)


def test_a_walk_that_passes_the_limit_is_not_made_twice(all_large, monkeypatch, capsys):
    monkeypatch.setattr(limits, "MAX_POSITIONS", 4400)
    for walks in (True, False):
        with pytest.raises(ValueError, match="too large"):
            fresh_table(TicTacToe())
        assert solved(capsys) == walks


def test_a_stored_table_opens_without_solving(all_large, capsys):
    first = table_of(VersionedNim(30))
    assert solved(capsys)
    second = fresh_table(VersionedNim(30))
    assert not solved(capsys)
    assert torch.equal(first.scores, second.scores)
    assert fresh_table(VersionedNim(32)).game_value == -first.game_value


def test_an_edit_that_shows_in_random_games_needs_no_new_version(all_large, monkeypatch):
    before = table_of(VersionedNim(31)).scores
    monkeypatch.setattr(VersionedNim, "outcome", lambda self, state: -Nim.outcome(self, state))
    assert not torch.equal(fresh_table(VersionedNim(31)).scores, before)


@pytest.mark.parametrize(("versions", "files"), [((None, None), 0), ((1, 2), 1)])
def test_a_rule_that_seldom_applies_never_meets_a_stale_table(
    all_large, tmp_path, monkeypatch, versions, files
):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "rare.py").write_text(RARE_RULE)
    found = []
    for jump, version in zip((5, 9), versions, strict=True):
        (tmp_path / "rare_constants.py").write_text(f"JUMP_AT, VERSION = {jump}, {version}")
        importlib.invalidate_caches()
        game = importlib.import_module("rare").Rare(40)
        states = soundness.checked_sample(game), fresh_table(game).levels.index.states
        found.append([part.tolist() for part in states])
        del sys.modules["rare"], sys.modules["rare_constants"]
    assert found[0][0] == found[1][0]
    assert found[0][1] != found[1][1]
    assert len(list(all_large.glob("*.npz"))) == files


@pytest.mark.parametrize("damage", ["empty", "cut short", "one byte", "a name"])
def test_a_damaged_table_is_made_again(all_large, capsys, damage):
    whole = table_of(TicTacToe()).scores
    (path,) = all_large.glob("*.npz")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= damage == "one byte"
    data = data.replace(b"states", b"stetes") if damage == "a name" else data
    path.write_bytes(data[: {"empty": 0, "cut short": 3000}.get(damage)])
    capsys.readouterr()
    assert torch.equal(fresh_table(TicTacToe()).scores, whole)
    assert solved(capsys)
    fresh_table(TicTacToe())
    assert not solved(capsys)


def test_a_full_disk_costs_one_warning_and_leaves_nothing(all_large, monkeypatch, capsys):
    def fill(file, **arrays):
        file.write(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "savez", fill)
    assert table_of(TicTacToe()).positions == 4520
    assert capsys.readouterr().err.count("No space left on device") == 1
    assert {path.suffix for path in all_large.iterdir()} <= {".lock"}


@pytest.mark.slow
def test_a_killed_solve_does_not_stop_the_next_and_another_process_finds_the_table(
    spawn, table_folder, capsys
):
    process = spawn("analyze", "game=connect4", "game.columns=4", "game.rows=5")
    assert next(line for line in process.stderr if "Solving" in line)
    process.kill()
    process.wait()
    assert table_of(make_game("connect4", columns=4, rows=5)).game_value == 0
    out, err = spawn("analyze", "game=connect4", "game.columns=4", "game.rows=5").communicate()
    assert "Solving" not in err
    assert out.count("draw") == 4
