"""Positions as people type and draw them."""

import numpy as np
import pytest
import torch

import smallwits

CONNECT4 = smallwits.make_game("connect4")
DRAWINGS = {
    "bare": lambda rows: "\n".join(rows),
    "ruled": lambda rows: "\n---\n".join(rows),
    "slashes": lambda rows: "/".join(rows),
    "bars": lambda rows: "\n-+-+-\n".join("|".join(row) for row in rows),
    "wide": lambda rows: "\n---+---+---\n".join(f" {' | '.join(row)}".rstrip() for row in rows),
    "framed": lambda rows: "".join(f"+---+---+---+\n| {' | '.join(row)} |\n" for row in rows),
    "commas": lambda rows: ",".join("".join(rows).replace(" ", ".")),
    "dashes": lambda rows: "\r\n".join(rows).replace(" ", "-"),
    "indented": lambda rows: (
        "".join(f"\n    {' '.join(r.replace(' ', '.'))}" for r in rows) + "\n  "
    ),
    "boxes": lambda rows: "\n─┼─┼─\n".join("│".join(row) for row in rows),
    "printed": lambda rows: str(DRAWINGS["array"](rows)),
    "rows": lambda rows: rows,
    "marks": lambda rows: [[mark.strip() or None for mark in row] for row in rows],
    "numbers": lambda rows: [" XO".index(mark) for mark in "".join(rows)],
    "array": lambda rows: np.array([[{"X": 1, "O": -1}.get(m, 0.0) for m in row] for row in rows]),
}


def rows_of(state):
    marks = "".join(" XO"[cell] for cell in state.tolist())
    return [marks[:3], marks[3:6], marks[6:]]


@pytest.mark.parametrize("style", DRAWINGS)
def test_every_board_is_read_in_each_style(game, graph, style):
    for state in graph.states[::13]:
        assert torch.equal(game.parse(DRAWINGS[style](rows_of(state)))[0], state)


@pytest.mark.parametrize("joint", ["\n", "/", "|", " "])
@pytest.mark.parametrize("trim", [str.rstrip, str.strip])
def test_a_board_that_lost_its_spaces_is_never_misread(game, graph, joint, trim):
    for state in graph.states[::13]:
        rows = [trim(row) for row in rows_of(state)]
        if len(set(map(len, rows))) > 1 and all(rows):
            with pytest.raises(ValueError):
                game.parse(f"{joint}---{joint}".join(rows))


@pytest.mark.parametrize("text", ["x0./.../...", "x o x o x", "1,0,0", "1 2 -1 0 0 0 0 0 0", 5, {}])
def test_an_unclear_board_is_refused(game, text):
    with pytest.raises(ValueError, match="cannot read the board"):
        smallwits.analyze(smallwits.load_agent("random", game), text)


@pytest.mark.parametrize(
    ("typed", "moves"),
    [
        ("ddec", "4453"),
        ("D, D, E, C", "4453"),
        ("4-4-5-3", "4453"),
        ([4, 4, 5, 3], "4453"),
        (4453, "4453"),
        ("C1 d1 D2 d3", "3444"),
        ("1. d1 d2 2. e1 c1", "4453"),
        (CONNECT4.render(CONNECT4.parse("44531")), "44531"),
        (CONNECT4.cells(CONNECT4.parse("4453")).view(6, 7).numpy(), "4453"),
    ],
)
def test_connect_four_is_read(typed, moves):
    assert torch.equal(CONNECT4.parse(typed), CONNECT4.parse(moves))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("d1 d3", "would land on d2, not d3"),
        ("d1 d", "cannot read"),
        ([[0] * 6] * 6 + [[1, 0, 0, 0, 0, 0]], "cannot read"),
        ("3302", "columns 1 to 7"),
        ([1] + [0] * 41, "floats"),
        ([0] * 40 + [1, 1], "X opens"),
    ],
)
def test_a_slip_in_connect_four_is_named(typed, cause):
    with pytest.raises(ValueError, match=cause):
        CONNECT4.parse(typed)


@pytest.mark.parametrize(
    ("listed", "plain"),
    [
        ("agent=perfect position=[1,0,-1,0,1,0,0,0,-1]", "position=x.o.x...o"),
        ("game=connect4 simulations=0 position=[1,1,2,2,3,3]", "position=112233"),
        ("game=cribbage cut=5C hand=[5H,5D,5S,JC]", "hand=5h5d5sJc"),
    ],
)
def test_a_command_takes_a_list(cli, listed, plain):
    result = cli("analyze", *listed.split())
    assert result.code == 0
    assert result.out[:120] == cli("analyze", *listed.split()[:-1], plain).out[:120]
