import pytest

from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.solvers import limits
from smallwits.solvers.graph import state_graph


def test_a_game_too_large_for_a_graph_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SMALL", 1000)
    with pytest.raises(ValueError, match="over 1,000 positions"):
        state_graph(TicTacToe())


def test_the_nodes_are_numbered_breadth_first_and_in_the_order_of_the_moves(game, graph):
    order = {tuple(game.initial(1, "cpu")[0].tolist()): None}
    for children in game.successors(graph.states).tolist():
        order |= dict.fromkeys(map(tuple, children))
    assert list(map(tuple, graph.states.tolist())) == list(order)
    assert graph.depths.tolist() == graph.states.count_nonzero(1).tolist()
