import pyspiel
import pytest
import torch


def after(game, moves):
    state = game.initial(1, "cpu")
    for move in moves:
        state = game.step(state, torch.tensor([move]))
    return state


def openspiel_positions():
    """Each position, and its minimax value for X."""
    found = {}

    def walk(state):
        if str(state) not in found:
            values = [walk(state.child(move)) for move in state.legal_actions()]
            best = max if state.current_player() == 0 else min
            found[str(state)] = state, best(values) if values else state.returns()[0]
        return found[str(state)][1]

    walk(pyspiel.load_game("tic_tac_toe").new_initial_state())
    return found


def test_rules_and_solver_agree_with_openspiel_on_every_position(game, graph, solution):
    theirs = openspiel_positions()
    assert len(theirs) == len(graph) == 5478
    boards = {text: game.parse(text) for text in theirs}
    move_values = solution.move_values
    for text, (peer, _) in theirs.items():
        state = boards[text]
        assert game.legal_moves(state)[0].nonzero()[:, 0].tolist() == peer.legal_actions()
        assert game.finished(state).item() == peer.is_terminal()
        assert game.outcome(state).item() == peer.returns()[0]
        for move in peer.legal_actions():
            child, sign = str(peer.child(move)), 1 - 2 * peer.current_player()
            assert game.player(state).item() == sign
            assert torch.equal(game.step(state, torch.tensor([move])), boards[child])
            assert move_values[graph.nodes(state), move] == sign * theirs[child][1]


def test_there_are_765_positions_up_to_symmetry_and_627_unfinished(game, graph):
    canonical = game.canonical(graph.states)[0]
    assert len(canonical.unique(dim=0)) == 765
    assert len(canonical[~graph.is_finished].unique(dim=0)) == 627


@pytest.mark.parametrize(("outcome", "games"), [(1, 131_184), (-1, 77_904), (0, 46_080)])
def test_the_graph_holds_every_game(graph, outcome, games):
    lines = ends = (graph.is_finished & (graph.outcomes == outcome)).long()
    for _ in range(9):
        lines = ends + (lines[graph.children] * graph.legal).sum(1)
    assert lines[0] == games


def test_a_win_that_fills_the_board_is_no_draw(game):
    assert game.outcome(after(game, [0, 1, 2, 3, 4, 5, 7, 6, 8])) == 1
    draw = after(game, [0, 4, 8, 1, 7, 6, 2, 5, 3])
    assert game.finished(draw)
    assert game.outcome(draw) == 0


def test_best_moves_map_to_best_moves_under_every_symmetry(game, graph, solution):
    optimal = solution.optimal
    images, moves = game.symmetries(graph.states)
    assert len(moves.unique(dim=0)) == 8
    for index, originals in enumerate(moves):
        assert torch.equal(optimal[graph.nodes(images[:, index])], optimal[:, originals])


@pytest.mark.parametrize(
    "text", ["X.O/.X./..O", "x.o.x...o", " x-o|_x_|--o ", "x . o\n. x .\n. . o"]
)
def test_a_board_may_be_typed_in_several_ways(game, text):
    assert game.parse(text).tolist() == [[1, 0, -1, 0, 1, 0, 0, 0, -1]]


def test_exactly_the_reachable_boards_parse(game, graph):
    parsed = 0
    for cells in torch.cartesian_prod(*[torch.arange(3)] * 9).tolist():
        try:
            state = game.parse("".join(".xo"[cell] for cell in cells))
        except ValueError as error:
            assert "impossible" in str(error)
        else:
            parsed += len(graph.nodes(state))
    assert parsed == 5478
