import pytest

from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.solvers import graph as graphs
from smallwits.solvers.induction import solve


def test_a_game_too_large_for_a_table_is_refused(monkeypatch):
    monkeypatch.setattr(graphs, "MAX_POSITIONS", 1000)
    with pytest.raises(ValueError, match="over 1,000 positions"):
        graphs.state_graph(TicTacToe())


def test_a_wrong_max_length_is_refused():
    class Short(TicTacToe):
        max_length = 8

    with pytest.raises(ValueError, match="max_length = 8"):
        solve(graphs.state_graph(Short()))
