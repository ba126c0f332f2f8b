import pytest
import torch

from smallwits.data import text_rows
from smallwits.data.labelled_file import read_labelled
from smallwits.data.move_labels import solved_moves

CLEAN = "1 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0 0 0\n-1 -1 0 1 1 0 0 0 0 0 0 1 0 0 0 0 0 0\n"
FIRST = CLEAN.splitlines()[0]
NAMES = " ".join(f"{kind}{square}" for kind in "xy" for square in range(9))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(" ", separator) for separator in (",", ", ", "\t", ";", "  ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", " \n", ",\n", "\n\n,,,\n")),
        "\ufeff" + CLEAN,
        f"Données 3 2026\n\n{NAMES}\n{CLEAN}",
        " ".join(map(str, range(18))) + "\n" + CLEAN,
        CLEAN.replace("1", "1.0"),
        CLEAN.replace("1", "1.000e+00").replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace(" ", ";").replace("1", "1,0"),
        "".join(f"{n},{line}" for n, line in enumerate(CLEAN.splitlines(keepends=True))),
        f",{NAMES}\n17,{FIRST}\n3,{CLEAN.splitlines()[1]}".replace(" ", ","),
        CLEAN.replace(" 0 1 0 0 0 0\n", " False TRUE 0 0 0 0\n"),
        "1 0 0 0 0 0 0 0 0 4\n-1 -1 0 1 1 0 0 0 0 2\n",
        "1 0 0 0 0 0 0 0 0 4\n-1 -1 0 1 1 0 0 0 0 2\n".replace("1", "1.000000e+00"),
        "x../.../... . -1 -1 -1 0 -1 -1 -1 -1\nXX.OO.... . . 1 . . 0 -1 -1 -1\n",
        CLEAN.replace("0", '"0"').replace(" 1", " +1").rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(game, tmp_path, text):
    (tmp_path / "moves").write_bytes(text.encode())
    states, labels, _ = read_labelled(tmp_path / "moves", game)
    # O seems to have opened the second board, so it is X's move with the colours swapped.
    assert torch.equal(states, torch.cat([game.parse("x../.../..."), game.parse("xx./oo./...")]))
    assert labels.nonzero().tolist() == [[0, 4], [1, 2]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "line 1: the file has no rows"),
        (NAMES, "line 1: the file has no rows"),
        (f"{CLEAN}\n{FIRST[:-2]}", "line 4: expected 18 values (9 cells, 9 labels), found 17"),
        ("1 0 0 0 0 0 0 0 0 9", "line 1: the best move must be one of 0, 1, 2"),
        (f"{FIRST} 1\n{FIRST} 1", "line 1: found 19 values; give 18 values (9 cells, 9 labels)"),
        (f"{'1' * 30_000}x{FIRST[1:]}", "line 1: a cell must be"),
        ("x,x,x,x,o,o,x,o,o,positive\n" * 9, "line 1: 'positive' is a result, and no move"),
        (f"l{FIRST[1:]}\n{CLEAN}", "line 1: a cell must be one of 1, -1, 0, not 'l'"),
        (f"{CLEAN}{FIRST[:-1]}0.5", "line 3: a label must be one of 0, 1, not '0.5'"),
        (f"{CLEAN}{NAMES}", "line 3: a cell must be"),
        ("1 1 0 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0", "line 1: the board is impossible"),
        ("1 1 1 -1 -1 0 0 0 0 0 0 0 0 0 1 0 0 0", "line 1: the game on that board is over"),
        ("1 0 0 0 0 0 0 0 0 1 0 0 0 0 0 0 0 0", "line 1: square 0 is taken"),
        ("1" + " 0" * 17, "line 1: no move is labelled"),
        ("x../.../... . -1 -1 -1 -99 -1 -1 -1 -1", "line 1: move 4 is legal, so it needs a score"),
        ('{"board":\n{"board": [0], "move score": [0]}', "line 1: give a JSON object"),
        (CLEAN.encode("utf-16").decode("latin-1"), "not UTF-8"),
    ],
)
@pytest.mark.slow
def test_a_bad_file_is_refused_with_its_line_and_leaves_no_run(refusal, tmp_path, text, words):
    (tmp_path / "mes données (1).csv").write_text(text, encoding="latin-1")
    line = refusal("train", "model=linear", "data.path=mes données (1).csv")
    assert line.startswith("error: mes données (1).csv, line ")
    assert words in line
    assert not list(tmp_path.glob("outputs/*/*"))


def test_a_missing_oversized_or_tiny_file_is_refused(refusal, monkeypatch, tmp_path):
    assert "No such file" in refusal("train", "model=knn", "data.path=moves.txt")
    (tmp_path / "moves.txt").write_text(CLEAN)
    assert "use fewer folds" in refusal("train", "model=knn", "data.path=moves.txt", "folds=3")
    monkeypatch.setattr(text_rows, "MAX_BYTES", 50)
    assert "over the limit" in refusal("train", "model=knn", "data.path=moves.txt")


def test_the_exported_set_reads_back_whole_and_overwrites_nothing(cli, refusal, game, tmp_path):
    assert "4,520" in cli("export", "path=all moves.txt").out
    read = read_labelled(tmp_path / "all moves.txt", game)
    assert all(map(torch.equal, read[:2], solved_moves(game)))
    assert "already exists" in refusal("export", "path=all moves.txt")


def test_the_solver_gives_every_label_of_the_published_file(game, graph, solution, outside_data):
    states, labels, _ = read_labelled(outside_data / "tictac_multi.txt", game)
    assert (len(states), len(states.unique(dim=0))) == (6551, 3903)
    assert (game.player(states) == 1).sum() == 2422
    assert torch.equal(solution.optimal[graph.nodes(states)], labels)


def test_the_published_single_moves_are_the_lowest_of_the_labels(game, outside_data):
    single, multi = (
        read_labelled(outside_data / f"tictac_{n}.txt", game) for n in ("single", "multi")
    )
    assert torch.equal(single.states, multi.states)
    assert torch.equal(single.labels.nonzero()[:, 1], multi.labels.byte().argmax(1))
    with pytest.raises(ValueError, match="only one of its best moves"):
        read_labelled(outside_data / "tictac_single.txt", game, every_best_move=True)
    with pytest.raises(ValueError, match="line 1"):
        read_labelled(outside_data / "tictac_final.txt", game)


def test_the_rules_give_ucis_finished_boards_and_their_results(game, graph, outside_data):
    rows = [line.split(",") for line in (outside_data / "tic-tac-toe.data").read_text().split()]
    theirs = {"".join(row[:9]).replace("b", "."): row[9] == "positive" for row in rows}
    finished = graph.states[graph.is_finished]
    boards = ("".join(".xo"[cell] for cell in state) for state in finished.tolist())
    assert dict(zip(boards, (game.outcome(finished) == 1).tolist(), strict=True)) == theirs
    assert len(theirs) == 958
