import pytest

from smallwits.encodings import Lines, OneHot, Signed


def test_the_published_inputs(game):
    state = game.parse("xo./.../..x")
    assert Signed(game)(state).tolist() == [[1, -1, 0, 0, 0, 0, 0, 0, 1]]
    assert OneHot(game)(state).tolist() == [[1, 0, 0, 1] + [0, 0] * 6 + [1, 0]]


def test_the_movers_view_swaps_the_marks_on_os_turn(game):
    encoding = Signed(game, mover_view=True)
    assert encoding(game.parse("xo./.../..x")).tolist() == [[-1, 1, 0, 0, 0, 0, 0, 0, -1]]
    assert encoding(game.parse("xo./.../...")).tolist() == [[1, -1, 0, 0, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize("kind", [Signed, OneHot, Lines])
@pytest.mark.parametrize("mover_view", [False, True])
@pytest.mark.parametrize(("symmetry", "distinct"), [(False, 5478), (True, 765)])
def test_distinct_positions_have_distinct_features(
    game, graph, kind, mover_view, symmetry, distinct
):
    assert len(kind(game, mover_view, symmetry)(graph.states).unique(dim=0)) == distinct


def test_lines_mark_a_fork_only_where_there_is_one(game):
    def forks(board):
        """Whether X has a fork of lines with one mark, and with two; then the same for O."""
        return Lines(game)(game.parse(board))[0, -4:].tolist()

    assert forks("x.o/.o./..x")[0] == 1  # Square 6 joins X's column and row.
    assert forks("xo./.../...")[0] == 0
