import json

import pytest
import torch

import smallwits
from smallwits.data.labelled_file import read_labelled
from smallwits.evaluation import PositionAuditor
from smallwits.games.connect4.rules import ConnectFour

GAME = ConnectFour()
CLEAN = "112233 -3 -3 -3 18 -3 -3 -3\n444444 0 2 1 . 1 2 0\n"
KAGGLE = "\n".join(
    json.dumps({"board": board, "score": max(scores), "move score": scores})
    for board, scores in [
        ([0] * 28 + [2, 2, 2, 0, 0, 0, 0] + [1, 1, 1, 0, 0, 0, 0], [-3, -3, -3, 18, -3, -3, -3]),
        ([m for mark in (2, 1) * 3 for m in (0, 0, 0, mark, 0, 0, 0)], [0, 2, 1, -99, 1, 2, 0]),
    ]
)


def read(tmp_path, text):
    (tmp_path / "set").write_text(text, encoding="utf-8", newline="")
    return read_labelled(tmp_path / "set", GAME)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        KAGGLE,
        "{my set}\n,a,b,c,d,e,f,g\n" + CLEAN,
        f"Validation set\n{KAGGLE}",
        CLEAN.replace("112233", "112233.0"),
        CLEAN.replace(" . ", " -1000 "),
        CLEAN.replace("112233", "aabbcc"),
        ",moves,a,b,c,d,e,f,g\n5," + CLEAN.replace(" ", ",").replace("\n4", "\n9,4"),
        CLEAN.replace(" ", ",").replace("\n", "\r\n\r\n"),
        "\ufeffMy 2 positions\nposition;1;2;3;4;5;6;7\n" + CLEAN.replace(" ", ";"),
        "moves\ta\tb\tc\td\te\tf\tg\n" + CLEAN.replace(" ", "\t").replace("18", "18.0"),
    ],
)
def test_a_file_as_people_save_it_gives_its_best_moves(tmp_path, text):
    solved = read(tmp_path, text)
    assert solved.labels.int().tolist() == [[0, 0, 0, 1, 0, 0, 0], [0, 1, 1, 0, 1, 1, 0]]
    assert torch.equal(solved.states, torch.cat([GAME.parse("112233"), GAME.parse("444444")]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("112233 18\n", "line 1: found only the position's own score; give .* its 7 moves"),
        (CLEAN.replace(" . ", " 0 "), "line 2: move 4 is illegal"),
        (CLEAN.replace("18", "."), "line 1: move 4 is legal"),
        (CLEAN.replace("112233", "11223x"), "line 1: cannot read the moves"),
        (CLEAN.replace("112233", "1122334"), "line 1: the game is over"),
        ("\n", "no rows"),
        (",pos,1,2,3,4,5,6,7\n1,444444,0,2,1,,1,2,0", "line 2: a value is blank"),
        (f"4453 W L L D D L L\n{CLEAN}", "line 1: move 1 is legal"),
        (KAGGLE[1:], "line 1: give a JSON object"),
        ("b," * 41 + "x,win\n", "line 1: 'win' is a result, and no move is scored"),
        (KAGGLE.replace("move score", "moves"), 'line 1: give a JSON object with a "board"'),
    ],
)
def test_a_bad_file_is_refused_with_the_line_and_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, text)


def test_on_a_small_game_it_counts_the_mistakes_of_the_exact_audit(
    tmp_path, game, graph, solution, short_run
):
    lines = []
    for node in (~graph.is_finished).nonzero()[::9, 0]:
        scores = (f"{v:.0f}" if v > -2 else "." for v in solution.move_values[node])
        lines.append(" ".join(["".join(game.render(graph.states[node, None]).split()), *scores]))
    (tmp_path / "set").write_text("\n".join(lines))
    agent = smallwits.load_agent(short_run)
    auditor = PositionAuditor(game, str(tmp_path / "set"))
    exact = torch.isin(
        graph.nodes(auditor.method.positions.solved.states),
        graph.nodes(smallwits.audit(agent).mistaken),
    )
    assert 0 < auditor.measure(agent)["positions/alone"] == int(exact.sum()) / len(lines)


def test_the_published_sets_fall_in_their_own_stages(tmp_path, outside_data):
    for name, stage in (("L1_R3", "opening"), ("L2_R2", "middle"), ("L3_R1", "end")):
        lines = (outside_data / f"connect4/moves/Test_{name}").read_text().splitlines()
        (tmp_path / name).write_text("\n".join(lines[:100]))
        figures = PositionAuditor(GAME, str(tmp_path / name)).measure(
            smallwits.load_agent("random", GAME)
        )
        assert figures.keys() == {"positions/alone", f"positions/alone_{stage}"}
