"""The audit in games that are not drawn, have extra turns, or are merged by symmetry."""

from functools import cache

import pyspiel
import pytest
import torch

import smallwits
from smallwits import load_agent, make_game
from smallwits.core.agent import LowestBestMove
from smallwits.evaluation import Auditor
from smallwits.evaluation.table_audit import audit_positions
from smallwits.evaluation.verdict import describe
from smallwits.solvers.game_tree import positions_along
from smallwits.solvers.graph import state_graph
from smallwits.solvers.tables import table_of
from tests.games.agents import Hashed, OneSlip, reached
from tests.games.nim import Nim

GAMES = {
    "hexapawn": lambda: make_game("hexapawn"),
    "hex": lambda: make_game("hex"),
    "misere": lambda: make_game("mnk", misere=True),
    "boxes": lambda: make_game("dots_and_boxes"),
    "connect4": lambda: make_game("connect4", columns=4, rows=3),
    "nim": lambda: Nim(90),  # It has more than 2^53 lines of play.
}


def by_recursion(agent, sign):
    """One seat's audit figures, computed independently by recursion over the state graph."""
    graph = state_graph(agent.game)
    policy = agent.policy(graph.states).tolist()
    children, legal = graph.children.tolist(), graph.legal.tolist()
    players, outcomes = graph.players.tolist(), (sign * graph.outcomes).tolist()

    @cache
    def figures(node):
        moves = [move for move, allowed in enumerate(legal[node]) if allowed]
        if not moves:
            result, lost = outcomes[node], int(outcomes[node] < 0)
            return result, result, lost, result, lost, result > 0
        value, worst, lines, expected, exploited, wins = zip(
            *(figures(children[node][move]) for move in moves), strict=True
        )
        if players[node] != sign:
            even = sum(wins) / len(wins)
            return min(value), min(worst), sum(lines), min(expected), max(exploited), even
        chances = [policy[node][move] for move in moves]
        best = [i for i, chance in enumerate(chances) if chance == max(chances)]
        means = (
            sum(map(float.__mul__, chances, map(float, x))) for x in (expected, exploited, wins)
        )
        return max(value), min(worst[i] for i in best), sum(lines[i] for i in best), *means

    return figures(0)


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("name", GAMES)
@pytest.mark.slow
def test_an_asymmetric_agents_figures_equal_a_plain_recursion(request, name, merged):
    plain = Hashed(GAMES[name]())
    expected = [by_recursion(plain, sign) for sign in (1, -1)]
    graph, mistaken = state_graph(plain.game), audit_positions(plain, table_of(plain.game)).mistaken
    if merged:
        request.getfixturevalue("all_large")
    agent = Hashed(GAMES[name]())
    result = audit_positions(agent, table_of(agent.game))

    for seat, (value, worst, lines, *floats) in zip(result.seats.values(), expected, strict=True):
        assert (seat.value, seat.worst_of_best, seat.losing_lines) == (value, worst, lines)
        found = value - seat.regret, seat.exploitability, seat.versus_random.win
        assert found == pytest.approx(floats, abs=1e-12)
    assert sorted(result.mistaken.tolist()) == sorted(mistaken.tolist())
    assert result.mistakes == len(mistaken) > 0
    # The agent was asked exactly once about each unfinished position.
    assert sorted(torch.cat(agent.asked).tolist()) == sorted(
        graph.states[~graph.is_finished].tolist()
    )

    for seat in (seat for seat in result.seats.values() if seat.shortfall):
        states = positions_along(agent.game, seat.shortfall.line)
        assert agent.game.finished(states[-1:])
        assert seat.sign * agent.game.outcome(states[-1:]) < seat.value
        for state, move in zip(states[:, None], seat.shortfall.line, strict=False):
            if agent.game.player(state) == seat.sign:
                assert agent.policy(state)[0, move] > 0


def test_losing_lines_stay_exact_past_what_a_float_holds():
    agent = load_agent("random", Nim(90))
    lines = smallwits.audit(agent).seats["X"].losing_lines
    assert lines == by_recursion(agent, 1)[2] != int(float(lines))


@pytest.mark.parametrize(
    ("name", "options", "peer"),
    [
        ("hex", {}, "hex(board_size=3)"),
        ("connect4", {"columns": 4, "rows": 3}, "connect_four(columns=4,rows=3)"),
    ],
)
def test_nash_conv_is_openspiels(name, options, peer):
    rules, policy = pyspiel.load_game(peer), pyspiel.UniformPolicy()
    theirs = pyspiel.TabularBestResponseMDP(rules, policy).nash_conv().nash_conv
    ours = smallwits.audit(load_agent("random", make_game(name, **options))).nash_conv
    assert ours == pytest.approx(theirs, abs=1e-12)


def test_nash_conv_is_openspiels_with_extra_turns():
    """Uses `nash_conv`, as TabularBestResponseMDP wrongly merges boards whose scores differ."""
    rules = pyspiel.load_game("dots_and_boxes(num_rows=1,num_cols=2)")
    theirs = pyspiel.nash_conv(rules, pyspiel.UniformRandomPolicy(rules))
    ours = smallwits.audit(load_agent("random", make_game("dots_and_boxes", rows=1))).nash_conv
    assert ours == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize("name", GAMES)
def test_the_perfect_agent_is_optimal_with_no_regret(name):
    result = smallwits.audit(load_agent("perfect", GAMES[name]()))
    assert (result.optimal, result.nash_conv, result.mistakes, result.missed_wins) == (
        True,
        0,
        0,
        0,
    )
    assert result.unbeatable == (result.game_value == 0)


def test_losing_in_a_seat_that_loses_by_force_is_still_optimal():
    game = Nim(10)
    assert (
        Auditor(game)
        .report(load_agent("perfect", game))
        .text.endswith("O loses this game by force; as X it always wins.")
    )


def test_drawing_a_won_game_is_not_optimal():
    game = make_game("dots_and_boxes")
    perfect, graph = load_agent("perfect", game), state_graph(game)
    proof_states = graph.states[reached(LowestBestMove(perfect), 1), None]
    state, move = next(
        (state, m.move)
        for state in proof_states
        for m in smallwits.analyze(perfect, state).moves
        if m.verdict == "draw" and not m.optimal
    )
    agent = OneSlip(game, state, [move])
    result = audit_positions(agent, table_of(game))
    assert (result.mistakes, result.optimal, result.nash_conv) == (1, False, 1)
    assert result.seats["X"].losing_lines == 0
    assert "as X it could always win, and does not" in describe(result, agent)


@pytest.mark.slow
def test_the_verdict_says_if_a_loss_depends_on_a_tie(game):
    agent = OneSlip(game, game.parse(".../.x./..."), [0, 1])
    assert "not always repeat this game" in Auditor(game).report(agent).text
    assert smallwits.prove(agent, "o").result == "refuted"
    agent = OneSlip(game, game.parse(".../.x./..."), [1])
    assert "not always repeat" not in Auditor(game).report(agent).text
