import pytest
import torch

import smallwits
from smallwits import load_agent, make_game, prove
from smallwits.core.agent import BestMoves
from smallwits.solvers.graph import state_graph
from tests.games.agents import Hashed, OneSlip
from tests.games.nim import Dice, Nim


def replayed(agent, line, sign):
    """The agent's result, if the line is a whole game in which it makes its own moves."""
    game, state = agent.game, agent.game.initial(1, "cpu")
    for move in (label - game.first_label for label in line):
        assert game.legal_moves(state)[0, move]
        assert game.player(state) != sign or agent.best_moves(state)[0].nonzero()[0] == move
        state = game.step(state, torch.tensor([move]))
    assert game.finished(state)
    return sign * game.outcome(state).item()


def reached(agent, sign):
    """The positions that it must answer, by a plain walk."""
    graph = state_graph(agent.game)
    own, seen, todo = set(), set(), [0]
    while todo:
        if (node := todo.pop()) not in seen and not graph.is_finished[node]:
            seen.add(node)
            moves = graph.legal[node].nonzero()[:, 0]
            if graph.players[node] == sign:
                own.add(node)
                moves = agent.best_moves(graph.states[node, None])[0].nonzero()[0]
            todo += graph.children[node, moves].tolist()
    return sorted(own)


@pytest.mark.parametrize(
    ("game", "seat"),
    [
        (make_game("tictactoe"), "o"),
        (make_game("dots_and_boxes"), "x"),
        (make_game("hexapawn"), "o"),
        (make_game("connect4", columns=4, rows=4), "o"),
        (Nim(30), "x"),
    ],
)
def test_a_proof_asks_about_just_the_positions_that_its_moves_allow(game, seat):
    agent = load_agent("perfect", game)
    proof = prove(agent, seat)
    expected = len(reached(agent, 1 if seat == "x" else -1))
    assert (proof.result, proof.positions, proof.line) == ("proved", expected, None)


@pytest.mark.parametrize("has_solver", [True, False])
def test_one_slip_anywhere_in_its_own_games_is_found(has_solver):
    game = make_game("connect4", columns=4, rows=4)
    perfect, states = load_agent("perfect", game), state_graph(game).states
    walked = make_game("connect4", columns=4, rows=4)
    walked.large = not has_solver
    slips = [
        (states[node, None], move.move - 1)
        for node in reached(perfect, 1)[::-20]
        for move in smallwits.analyze(perfect, states[node]).moves
        if move.verdict == "loss"
    ][::8]
    assert len(slips) >= 3
    for state, move in slips[:5]:
        agent = OneSlip(game, state, [move])
        agent.game = walked
        proof = prove(agent, "x", "draw")
        assert proof.result == "refuted"
        assert replayed(agent, proof.line, 1) == -1


def test_a_game_with_no_solver_needs_a_target_and_is_still_refuted():
    agent = Hashed(make_game("hex", size=6))
    with pytest.raises(ValueError, match="give target=win or target=draw"):
        prove(agent)
    proof = prove(agent, target="win")
    assert replayed(agent, proof.line, 1) == -1
    assert proof.positions == len(torch.cat(agent.asked).unique(dim=0)) < 1000


def test_a_target_above_the_games_value_is_refuted_and_a_lost_seat_needs_no_question(game):
    agent = load_agent("perfect", game)
    proof = prove(agent, target="win")
    assert (proof.result, replayed(agent, proof.line, 1)) == ("refuted", 0)
    assert "no agent gets that target" in str(proof)
    lost = prove(load_agent("random", Nim(10)), "o")
    assert (lost.result, lost.positions) == ("proved", 0)
    assert "O loses this game by force" in str(lost)


def test_a_limit_is_never_a_proof(game):
    agent = load_agent("perfect", game)
    needed = prove(agent, "o").positions
    assert prove(agent, "o", max_positions=needed).result == "proved"
    for most in (1, 20, needed - 1):
        proof = prove(agent, "o", max_positions=most)
        assert (proof.result, proof.positions) == ("unfinished", most)
    assert prove(agent, "o", max_seconds=1e-9).result == "unfinished"


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        (load_agent("random", Dice()), {"target": "win"}, "drew random numbers"),
        (load_agent("random"), {"seat": "both"}, "seat=both is not valid"),
        (load_agent("random"), {"max_positions": 0}, "max_positions=0 is not valid"),
        ("perfect", {}, "use load_agent"),
    ],
)
def test_what_cannot_be_proved_is_refused(agent, options, cause):
    with pytest.raises(ValueError, match=cause):
        prove(agent, **options)


def test_passing_for_ever_is_no_win():
    class Passing(Nim):
        large = True

        def step(self, state, move):
            """X's first move takes no stone, and gives it another turn."""
            passes = (move == 0) & (state[:, 1] > 0)
            return state.where(passes[:, None], super().step(state, move))

    game = Passing()
    game.max_length = 1000
    with pytest.raises(ValueError, match="no position repeats"):
        prove(load_agent("random", game), target="win")


def test_the_value_is_the_seats_whoever_opens():
    class OFirst(Nim):
        def initial(self, batch, device):
            return super().initial(batch, device) * torch.tensor([1, -1])

    assert prove(load_agent("random", OFirst()), "o").result == "refuted"


def test_an_agent_with_unequal_chances_is_known_to_act_at_random(game):
    agent = Hashed(game)
    assert "seat=o best_move=true" in str(prove(agent))
    state, dice = game.parse("x........"), torch.Generator().manual_seed(0)
    assert len({int(agent.play_move(state, dice)) for _ in range(20)}) > 1
    held = BestMoves(agent)
    assert {int(held.play_move(state, dice)) for _ in range(20)} == {agent.move("x........")}
