from functools import cache

import pyspiel
import pytest
import torch

import smallwits
from smallwits.agents.baselines import PerfectAgent, RandomAgent
from smallwits.evaluation import Auditor
from smallwits.evaluation.match import play_match


class Lopsided(smallwits.Agent):
    """Prefers low squares, but may play any."""

    def __init__(self, game):
        self.game = game

    def policy(self, state):
        weights = self.game.legal_moves(state) * torch.arange(9, 0, -1)
        return weights / weights.sum(1, keepdim=True)


def test_the_perfect_agent_scores_zero_everywhere(game):
    result = smallwits.audit(PerfectAgent(game))
    assert result.unbeatable
    nonzero = {k: v for k, v in result.metrics().items() if k.startswith("audit/") and v}
    assert nonzero == {"audit/positions": 4520, "audit/optimal": 1}


def test_an_agent_whose_moves_all_tie_gives_the_control_figures(game):
    figures = smallwits.audit(RandomAgent(game)).metrics()
    assert figures["audit/mistakes"] == 3191
    assert figures["audit/losing_lines_x"] == 77_904
    assert figures["audit/losing_lines_o"] == 131_184
    assert figures["audit/nash_conv"] == pytest.approx(1.919659391534391)  # OpenSpiel's figure.
    assert figures["versus_random/win_x"] == pytest.approx(737 / 1260)
    assert figures["versus_random/draw_o"] == pytest.approx(8 / 63)


@pytest.mark.parametrize(("seat", "index"), [("X", 0), ("O", 1)])
def test_exploitability_equals_a_plain_expectimax(game, seat, index):
    states = {}

    @cache
    def chance_to_lose(text):
        state = states[text]
        if state.is_terminal():
            return float(state.returns()[index] < 0)
        after = {}
        for move in state.legal_actions():
            child = state.child(move)
            states[str(child)] = child
            after[move] = chance_to_lose(str(child))
        if state.current_player() != index:
            return max(after.values())
        return sum((9 - move) * chance for move, chance in after.items()) / sum(
            9 - m for m in after
        )

    states["start"] = pyspiel.load_game("tic_tac_toe").new_initial_state()
    found = smallwits.audit(Lopsided(game)).seats[seat].exploitability
    assert found == pytest.approx(chance_to_lose("start"))


def test_missed_wins_are_the_positions_where_the_lowest_square_does_not_win(game, graph):
    missed = 0
    for state in graph.states[~graph.is_finished]:
        wins = game.outcome(game.successors(state[None])[0]) != 0
        missed += bool(wins.any() and not wins[state.tolist().index(0)])
    assert smallwits.audit(Lopsided(game)).missed_wins == missed > 0


def test_the_shortest_loss_is_a_real_game_that_the_agent_loses(game):
    agent = Lopsided(game)
    for seat, sign, length in (("X", 1, 6), ("O", -1, 5)):
        moves, state = smallwits.audit(agent).seats[seat].shortest_loss, game.initial(1, "cpu")
        for move in moves:
            assert game.legal_moves(state)[0, move]
            assert game.player(state) != sign or agent.best_moves(state)[0, move]
            state = game.step(state, torch.tensor([move]))
        assert (game.outcome(state).item(), len(moves)) == (-sign, length)


def test_the_verdict_shows_the_game_as_boards(game):
    text = Auditor(game).report(Lopsided(game)).text
    assert "It can be beaten as X and as O" in text
    assert text.endswith(
        "  X: 0    O: 1    X: 3    O: 2    X: 6\n"
        "  X . .   X O .   X O .   X O O   X O O\n"
        "  . . .   . . .   X . .   X . .   X . .\n"
        "  . . .   . . .   . . .   . . .   X . .\n\n"
        "It may choose other moves, so it will not always repeat this game."
    )


def test_a_policy_with_mass_on_illegal_moves_is_refused(game):
    class Careless(Lopsided):
        def policy(self, state):
            return torch.full((len(state), 9), 1 / 9)

    with pytest.raises(ValueError, match="distribution over legal moves"):
        smallwits.audit(Careless(game))


def test_a_policy_of_the_wrong_shape_is_refused(game):
    class Narrow(Lopsided):
        def policy(self, state):
            return super().policy(state)[:, :8]

    for measure in smallwits.audit, smallwits.analyze, smallwits.prove:
        with pytest.raises(ValueError, match="must have the shape"):
            measure(Narrow(game))


def test_an_agent_is_asked_once_and_its_own_best_moves_count(game):
    class Counted(Lopsided):
        calls = 0

        def policy(self, state):
            self.calls += 1
            return super().policy(state)

    class Contrary(Counted):
        def best_moves(self, state):
            return ~super().best_moves(state) & self.game.legal_moves(state)

    for agent, best in (Counted(game), [0]), (Contrary(game), [*range(1, 9)]):
        assert [move.move for move in smallwits.analyze(agent).moves if move.best] == best
        assert agent.calls == 1
        assert agent.answer(game.initial(1, "cpu"))[1][0].nonzero()[:, 0].tolist() == best
        assert agent.calls == 2


def test_perfect_against_random_loses_none_in_either_seat(game):
    pairs = play_match(PerfectAgent(game), RandomAgent(game), 2001, seed=0).pairs
    as_x = [pair[0] for pair in pairs.elements()]
    as_o = [pair[1] for pair in pairs.elements() if len(pair) == 2]
    assert (len(as_x), len(as_o)) == (1001, 1000)
    assert all(-1 not in seat and seat.count(1) > 700 for seat in (as_x, as_o))


def test_a_match_agrees_with_the_exact_chances(game):
    agent = Lopsided(game)
    sampled = play_match(agent, RandomAgent(game), 30_000, seed=0).metrics()
    exact = [seat.versus_random for seat in smallwits.audit(agent).seats.values()]
    net = sum(chances.win - chances.loss for chances in exact) / 2
    assert abs(sampled["match/net"] - net) < 4 * sampled["match/stderr"]
    variance = sum(seat.win + seat.loss - (seat.win - seat.loss) ** 2 for seat in exact) / 2
    assert sampled["match/stderr"] == pytest.approx((variance / 30_000) ** 0.5, rel=0.02)
    width = sampled["match/win_rate_high"] - sampled["match/win_rate_low"]
    assert width == pytest.approx(2 * 1.96 * 0.5 / 30_000**0.5, rel=0.05)
