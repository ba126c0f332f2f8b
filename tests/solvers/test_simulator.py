import pytest
import torch

from smallwits.games.tictactoe.rules import TicTacToe
from smallwits.solvers import limits
from smallwits.solvers.simulator import Simulator


@pytest.mark.parametrize("limit", [10, 10_000], ids=["by rules", "by look-up"])
def test_a_simulator_gives_the_games_own_answers(monkeypatch, graph, limit):
    monkeypatch.setattr(limits, "SMALL", limit)
    game = TicTacToe()
    simulator = Simulator.fastest(game, "cpu")
    assert (simulator.graph is None) == (limit == 10)

    def unfinished_cells(state):
        assert not game.finished(state).any()
        return game.cells(state)

    going = graph.states[~graph.is_finished]
    tabulated = simulator.tabulate(unfinished_cells, unfinished_only=True)
    assert torch.equal(tabulated(simulator.from_game(going)), game.cells(going))
    every = simulator.from_game(graph.states)
    assert torch.equal(simulator.tabulate(game.cells)(every), game.cells(graph.states))
    assert torch.equal(simulator.memoize(simulator.rules.outcome)(every), graph.outcomes)
