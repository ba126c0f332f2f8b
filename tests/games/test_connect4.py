import random

import pyspiel
import pytest
import torch

import smallwits
from smallwits.core.solver import values_of
from smallwits.data.labelled_file import read_labelled
from smallwits.games.connect4 import shipped
from smallwits.games.connect4.positions import STONES, solved_lines
from smallwits.games.connect4.rules import ConnectFour
from smallwits.games.connect4.solver import ConnectFourSolver

GAME = ConnectFour()


@pytest.fixture(scope="module")
def solver():
    return ConnectFourSolver()


def test_the_positions_of_each_ply_are_those_of_oeis_a212693():
    state, counts = GAME.initial(1, "cpu"), []
    for _ in range(9):
        state = GAME.successors(state)[GAME.legal_moves(state)]
        keys, where = (state[:, 0] + state[:, 1]).unique(return_inverse=True)
        state = state.new_empty(len(keys), 3).index_put_((where,), state)
        counts.append((len(state), int(GAME.outcome(state).abs().sum())))
    assert [n for n, _ in counts] == [7, 49, 238, 1120, 4263, 16422, 54859, 184275, 558186]
    assert [won for _, won in counts] == [0, 0, 0, 0, 0, 0, 728, 1892, 19412]


def test_random_games_agree_with_openspiel_move_for_move():
    chance, rules = random.Random(0), pyspiel.load_game("connect_four")
    peers = [rules.new_initial_state() for _ in range(2000)]
    state, results = GAME.initial(len(peers), "cpu"), set()
    while peers:
        moves = [chance.choice(peer.legal_actions()) for peer in peers]
        state = GAME.step(state, torch.tensor(moves))
        facts = GAME.legal_moves(state), GAME.outcome(state), GAME.cells(state)
        for peer, move, legal, outcome, cells in zip(
            peers, moves, *(fact.tolist() for fact in facts), strict=True
        ):
            peer.apply_action(move)
            assert [move for move in range(7) if legal[move]] == peer.legal_actions()
            assert outcome == peer.returns()[0]
            assert "".join(".xo"[cell] for cell in cells) == str(peer).replace("\n", "")
        results |= {peer.returns()[0] for peer in peers if peer.is_terminal()}
        state, peers = state[~GAME.finished(state)], [p for p in peers if not p.is_terminal()]
    assert results == {1, 0, -1}


def test_a_typed_game_is_read_and_shown():
    state = GAME.parse("4 3, 4343 4")
    assert (GAME.finished(state), GAME.outcome(state)) == (True, 1)
    assert GAME.render(state).splitlines()[-3:] == [". . O X . . ."] * 2 + ["1 2 3 4 5 6 7"]
    assert GAME.lines(GAME.cells(state)).shape == (1, 69, 4)
    assert torch.equal(GAME.parse(""), GAME.initial(1, "cpu"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("408", "columns 1 to 7"),
        ("1111111", "column 1 is full at move 7"),
        ("43434341", "the game is over at move 8"),
        ("1" * 500, "column 1 is full at move 7"),
    ],
)
def test_an_impossible_game_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        GAME.parse(text)


@pytest.mark.parametrize(("name", "rows"), [("L3_R1", 100), ("L2_R1", 100), ("L2_R2", 30)])
def test_the_solver_gives_the_scores_of_pascal_pons(solver, outside_data, name, rows):
    for line in (outside_data / f"connect4/Test_{name}").read_text().splitlines()[:rows]:
        moves, score = line.split()
        assert solver.score(GAME.parse(moves)) == int(score), moves


def test_the_solver_and_the_shipped_endings_agree_with_plain_minimax(solver):
    def values(state):
        legal = GAME.legal_moves(state)
        after = GAME.successors(state)[legal]
        for_mover, going = GAME.outcome(after).abs(), ~GAME.finished(after)
        if going.any():
            for_mover[going] = -values(after[going]).amax(1)
        return torch.full(legal.shape, -torch.inf).masked_scatter(legal, for_mover)

    solved = read_labelled(shipped.POSITIONS, GAME)
    late = solved.states[:, 2] >= 33
    assert late.sum() > 20
    exact = values(solved.states[late])
    assert torch.equal(exact == exact.amax(1, keepdim=True), solved.labels[late])
    for distances in (True, False):
        scores = solver.move_scores(solved.states[late], distances)
        assert torch.equal(values_of(scores), exact)
        best = solver.best_scores(solved.states[late], distances)
        assert torch.equal(best, scores.amax(1)) if distances else best.sign().equal(exact.amax(1))


def test_the_solver_says_when_it_runs_out_of_nodes(solver):
    assert solver.score(GAME.parse("3"), node_budget=10) is None


@pytest.mark.parametrize("name", ["L1_R1", "L1_R2", "L1_R3", "L2_R2", "L3_R1"])
def test_analyze_gives_each_columns_published_score(outside_data, name):
    agent = smallwits.load_agent("random", GAME)
    for line in (outside_data / f"connect4/moves/Test_{name}").read_text().splitlines()[:12]:
        position, *scores = line.split()
        for move in smallwits.analyze(agent, position).moves:
            sign = {"win at once": 1, "win": 1, "draw": 0, "loss": -1}[move.verdict]
            stones = (len(position) + (move.distance or 0) + 1) // 2
            assert sign * (22 - stones) == int(scores[move.move - 1]), (position, move)


def test_only_the_centre_wins_from_the_empty_board_and_on_the_41st_move():
    moves = sorted(smallwits.analyze(smallwits.load_agent("random", GAME)).moves)
    outer = ["loses in 40", "loses in 42", "draw"]
    assert [move.outlook for move in moves] == [*outer, "wins in 41", *outer[::-1]]


def test_the_book_agrees_with_a_search_without_it(solver):
    searcher = ConnectFourSolver(use_book=False)
    states = read_labelled(shipped.POSITIONS, GAME).states
    compared = 0
    for state in states[states[:, 2] == 12][:20, None]:
        if (score := searcher.score(state, node_budget=300_000)) is not None:
            assert solver.score(state, node_budget=10) == score
            compared += 1
    assert compared >= 5


def test_a_wide_board_reads_columns_of_two_digits():
    game = ConnectFour(columns=12, rows=3)
    assert torch.equal(game.parse("12, 1 10"), game.parse("laj"))
    assert game.cells(game.parse("12 1 10"))[0, -12:].tolist() == [-1, *[0] * 8, 1, 0, 1]


def test_rebuilding_gives_the_shipped_positions():
    lines = shipped.POSITIONS.read_text().splitlines()
    assert list(solved_lines(2, STONES[1:])) == [*lines[300:302], *lines[600:602]]


def test_the_book_is_not_used_for_other_rules():
    class NoDiagonals(ConnectFour):
        directions = 1, 7

    moves = smallwits.analyze(smallwits.load_agent("random", NoDiagonals())).moves
    assert {move.verdict for move in moves} == {"unsolved"}
