import pytest
import torch

import smallwits
from smallwits import load_agent, make_game, prove
from smallwits.core.agent import LowestBestMove
from smallwits.evaluation.player import Player
from smallwits.solvers.graph import state_graph
from tests.games.agents import Hashed, OneSlip, reached
from tests.games.nim import Dice, Nim


def replayed(agent, line, sign):
    """Checks that the line is a whole game that the agent may play, and gives its result."""
    game, state = agent.game, agent.game.initial(1, "cpu")
    for move in (label - game.first_label for label in line):
        assert game.legal_moves(state)[0, move]
        assert game.player(state) != sign or agent.policy(state)[0, move] > 0
        state = game.step(state, torch.tensor([move]))
    assert game.finished(state)
    return sign * game.outcome(state).item()


@pytest.mark.parametrize(
    ("game", "seat"),
    [
        (make_game("tictactoe"), "o"),
        (make_game("dots_and_boxes"), "x"),
        (make_game("hexapawn"), "o"),
        (make_game("connect4", columns=4, rows=3), "o"),
        (Nim(30), "x"),
    ],
)
@pytest.mark.slow
def test_a_proof_asks_about_just_the_positions_that_its_moves_allow(game, seat):
    agent = load_agent("perfect", game)
    proof = prove(agent, seat)
    expected = len(reached(agent, 1 if seat == "x" else -1))
    assert (proof.result, proof.positions, proof.line) == ("proved", expected, None)


@pytest.mark.parametrize("has_solver", [True, False])
@pytest.mark.slow
def test_one_slip_anywhere_in_its_own_games_is_found(has_solver):
    game = make_game("connect4", columns=4, rows=4)
    perfect, states = load_agent("perfect", game), state_graph(game).states
    walked = make_game("connect4", columns=4, rows=4)
    walked.large = not has_solver
    slips = [
        (states[node, None], move.move - 1)
        for node in reached(LowestBestMove(perfect), 1)[::-20]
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


@pytest.mark.slow
def test_a_game_with_no_solver_needs_a_target_and_is_still_refuted():
    agent = Hashed(make_game("hex", size=6))
    with pytest.raises(ValueError, match="give target=win or target=draw"):
        prove(agent)
    proof = prove(agent, target="win")
    assert replayed(agent, proof.line, 1) == -1
    assert proof.positions < 1000


def test_a_target_above_the_games_value_is_refuted_and_a_lost_seat_needs_no_question(game):
    agent = load_agent("perfect", game)
    proof = prove(agent, target="win")
    assert (proof.result, replayed(agent, proof.line, 1)) == ("refuted", 0)
    assert "no agent gets that target" in str(proof)
    lost = prove(load_agent("random", Nim(10)), "o")
    assert (lost.result, lost.positions) == ("lost_by_force", 0)
    assert "perfect play beats O" in str(lost)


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


def test_play_draws_from_the_policy_unless_the_agent_is_held_to_its_best(game):
    agent, state = Hashed(game), game.parse("x........")
    for player in agent, agent.held_to_best(), load_agent("perfect", game):
        playing = Player(player, torch.Generator().manual_seed(0))
        made = {playing.move_after((0,)) for _ in range(300)}
        assert made == {*player.policy(state)[0].nonzero()[:, 0].tolist()}
    assert "seat=o best_move=true" in str(prove(agent, best_move=True))


@pytest.mark.parametrize("scale", [0.5, 2])
def test_a_game_with_other_outcomes_is_refused_everywhere(scale):
    class Scaled(Nim):
        def outcome(self, state):
            return scale * super().outcome(state)

    agent = load_agent("random", Scaled())
    for measure in smallwits.audit, prove, lambda it: smallwits.match(it, it, 10):
        with pytest.raises(ValueError, match=rf"Scaled.outcome gives -?{scale};"):
            measure(agent)


def test_a_game_that_has_changed_is_solved_again(monkeypatch):
    game = Nim(10)
    agent = load_agent("perfect", game)
    assert smallwits.audit(agent).game_value == 1
    game.stones = game.max_length = 12
    result = smallwits.audit(agent)
    assert (result.game_value, result.optimal) == (-1, True)
    outcome = Nim.outcome
    monkeypatch.setattr(Nim, "outcome", lambda self, state: -outcome(self, state))  # Misère.
    assert prove(agent).result == "proved"

    agent = load_agent("random", make_game("mnk"))
    assert smallwits.audit(agent).game_value == 0
    agent.game.misere = True
    assert smallwits.audit(agent).metrics() == (
        smallwits.audit(load_agent("random", make_game("mnk", misere=True))).metrics()
    )
