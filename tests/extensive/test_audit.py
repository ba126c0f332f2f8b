"""Exact figures against published ones, and verdicts on agents from outside."""

import random
from itertools import product

import numpy as np
import pytest

import smallwits
from smallwits import load_agent, make_game
from smallwits.games.kuhn import Kuhn
from smallwits.games.leduc import Leduc
from smallwits.games.pig import Pig
from smallwits.solvers import limits
from smallwits.solvers.extensive import solution
from tests.extensive.games import Guess, PlainPig, Stall, changed
from tests.games.nim import Nim

SLOW = pytest.mark.slow
PASS, BET = range(2)
BETS = {(2, -1): 0.6, (0, -1): 0.2, (1, 0, 1): 0.2 + 1 / 3, (2, 0, 1): 1, (2, 0): 1, (2, 1): 1}
BETS |= {(0, 0): 1 / 3, (1, 1): 1 / 3}


def kuhns_own(position):
    """One of the equilibria in Kuhn's paper of 1950, with alpha = 0.2."""
    card, first, second = position.observation
    bet = BETS.get((card, first) if second < 0 else (card, first, second), 0)
    return {BET: bet, PASS: 1 - bet}


def hold_at_20(position):
    return int(position.observation[2] >= 20)


@pytest.mark.parametrize(
    ("name", "positions", "value", "uniform"),
    [
        ("kuhn", 12, -1 / 18, 11 / 12),
        ("leduc", 936, -0.085606424, 4.747222222),
        pytest.param("liars_dice", 24_576, -7 / 258, 1.561488646, marks=SLOW),
    ],
)
def test_the_published_sizes_values_and_nash_convs_hold(name, positions, value, uniform):
    result = smallwits.audit(load_agent("random", game := make_game(name)))
    assert result.positions == positions
    assert (result.game_value, result.nash_conv) == pytest.approx((value, uniform), abs=1e-9)
    assert smallwits.audit(load_agent("perfect", game)).optimal and not result.optimal


@pytest.mark.parametrize(
    ("target", "chance"),
    [
        (10, 0.709424323),
        (20, 0.615558550),
        (50, 0.546150844),
        pytest.param(100, 0.530592725, marks=SLOW),
    ],
)
def test_the_first_player_wins_pig_as_often_as_published(target, chance):
    result = smallwits.audit(load_agent("perfect", make_game("pig", target=target)))
    assert result.optimal
    assert result.seats["O"].exploitability == pytest.approx(chance, abs=1e-9)
    # The published count is of all such triples. Play cannot make a 1, and each seat has its own.
    triples = [t for t in product(range(target), repeat=3) if t[0] + t[2] < target]
    assert target != 100 or len(triples) == 505_000
    graph = result.solution.graph
    assert {*map(tuple, graph.information.states[:, 1:].tolist())} == {
        t for t in triples if 1 not in t
    }


@SLOW
def test_the_best_response_to_holding_at_20_beats_it_by_more_than_optimal_play_does():
    agent = smallwits.as_agent(hold_at_20, game := make_game("pig"))
    result = smallwits.audit(agent)
    losing = [result.seats[seat].exploitability for seat in "OX"]
    assert losing == pytest.approx([0.587368, 0.522382], abs=1e-6)
    solved = result.solution
    is_x, optimal = solved.graph.slot_players > 0, solved.equilibrium.policy
    first, second = (solved.values(np.where(s, optimal, result.policy))[0] for s in (is_x, ~is_x))
    assert [(1 + first) / 2, (1 - second) / 2] == pytest.approx([0.571498, 0.508342], abs=1e-6)
    match = smallwits.match(load_agent("perfect", game), agent, games=2000)
    assert match.net == pytest.approx((first - second) / 2, abs=3 * match.stderr)


def test_a_plain_game_of_dice_equals_the_batched_one():
    plain, ours = (
        smallwits.audit(load_agent("random", it))
        for it in (PlainPig(), make_game("pig", target=10))
    )
    assert plain.game.traits == ours.game.traits
    assert plain.metrics() | {"audit/positions": 0} == pytest.approx(
        ours.metrics() | {"audit/positions": 0}
    )


def test_the_chance_of_losing_is_apart_from_the_result_where_a_game_can_be_drawn():
    """Folds are draws here. The check tries every pure strategy of the opponent."""
    game = changed(Kuhn, outcome=lambda _, s: 0 if s[2:].count(BET) == 1 else np.sign(s[0] - s[1]))
    result = smallwits.audit(load_agent("random", game))

    def losing(state, replies):
        if not (player := game.player(state)):
            return sum(
                p * losing(game.step(state, c), replies) for c, p in game.chance(state).items()
            )
        if not game.legal_moves(state):
            return game.outcome(state) < 0
        moves = [PASS, BET] if player > 0 else [replies[2 * state[1] + state[2]]]
        return np.mean([losing(game.step(state, move), replies) for move in moves])

    most = max(losing(game.initial(), replies) for replies in product(range(2), repeat=6))
    assert result.seats["X"].exploitability == pytest.approx(most)
    assert (
        "audit/exploitability_x"
        not in smallwits.audit(load_agent("random", make_game("kuhn"))).metrics()
    )


def test_any_equilibrium_is_optimal_and_one_slip_is_named_with_its_cost():
    def folds_a_king(position):
        return PASS if position.observation == (2, BET, -1) else kuhns_own(position)

    game = make_game("kuhn")
    assert smallwits.audit(smallwits.as_agent(kuhns_own, game)).optimal
    result = smallwits.audit(smallwits.as_agent(folds_a_king, game))
    assert [*result.exploits] == ["O"]
    worst = result.exploits["O"].costliest[0]
    assert (worst.situation, worst.plays, worst.instead) == (
        "holding K after bet",
        {"pass": 1},
        "bet",
    )
    assert worst.cost == pytest.approx(result.nash_conv)
    assert result.exploits["O"].responses[0].plays == {"bet": 1}


def test_beyond_the_linear_programs_size_the_value_has_a_true_error_bound(monkeypatch):
    monkeypatch.setattr(solution, "LARGEST_PROGRAM", 0)
    monkeypatch.setattr(solution, "SOLVING_WORK", 0)
    found = solution.solution_of(make_game(changed(Kuhn))).equilibrium
    assert 0 < abs(found.value + 1 / 18) < found.nash_conv < 0.01


def test_an_agent_that_draws_its_move_gets_no_figure():
    def draws(position):
        return random.choices(*zip(*kuhns_own(position).items(), strict=True))[0]

    result = smallwits.audit(smallwits.as_agent(draws, make_game("kuhn")))
    assert result.varies and not result.optimal and "audit/nash_conv" not in result.metrics()


def test_an_agent_that_errs_only_in_a_real_game_is_not_optimal(tmp_path):
    (tmp_path / "bot.py").write_text(
        "from tests.extensive.test_audit import kuhns_own\n"
        "seen = []\n"
        "def move(p):\n"
        "    seen.append(p.observation)\n"
        "    return 0 if seen == [(2, -1, -1), (2, 0, 1)] else kuhns_own(p)\n"
    )
    result = smallwits.audit(smallwits.as_agent(f"{tmp_path}/bot.py:move", make_game("kuhn")))
    assert result.verdict == "no verdict"


def test_state_that_shows_only_after_a_rare_roll_is_found(tmp_path):
    game = changed(
        Guess,
        chance=lambda *_: {0: 1e-6, 1: 1 - 1e-6},
        observe=smallwits.PlainGame.observe,
        player=lambda _, s: 0 if s[0] < 0 else 1,
        legal_moves=lambda _, s: [] if s[2] else [0, 1],
        step=lambda _, s, m: (m, -1, 0) if s[0] < 0 else (2, 0, 0) if s[1] < 0 else (2, m, 1),
        outcome=lambda _, s: s[1],
    )
    (tmp_path / "bot.py").write_text(
        "seen = []\ndef move(p):\n    seen.append(p.observation[0])\n    return int(seen != [0, 2])"
    )
    assert smallwits.audit(smallwits.as_agent(f"{tmp_path}/bot.py:move", game)).varies


@pytest.mark.parametrize("penalties", [1, 5])
def test_huge_penalties_elsewhere_hide_no_regret(penalties):
    game = changed(
        Stall,
        num_moves=2 + penalties,
        legal_moves=lambda _, s: range((2 + penalties) * s[0]),
        step=lambda _, s, m: (0, m),
        player=lambda *_: 1,
        outcome=lambda _, s: (1, -1)[s[1]] if s[1] < 2 else -1e12 * s[1],
    )
    assert smallwits.audit(smallwits.as_agent(lambda _: 1, game)).nash_conv == 2


def test_a_pay_off_that_is_only_a_rounding_error_spoils_no_verdict():
    game = changed(Leduc, outcome=lambda g, s: Leduc.outcome(g, s) or 0.1 + 0.2 - 0.3)
    assert smallwits.audit(load_agent("perfect", game)).optimal


def test_tiny_pay_offs_scale_the_value():
    game = make_game(changed(Kuhn, outcome=lambda g, s: 1e-9 * Kuhn.outcome(g, s)))
    assert solution.solution_of(game).equilibrium.value == pytest.approx(
        -1e-9 / 18, abs=0, rel=1e-6
    )


def test_a_users_agent_cannot_learn_the_cards_from_the_other_game_of_a_round():
    def passes(position):
        cards[position.player].append(position.observation[0])
        return PASS

    cards, game = {1: [], -1: []}, make_game("kuhn")
    smallwits.match(*(smallwits.as_agent(passes, game) for _ in range(2)), games=60)
    assert len(cards[1]) == 60 and cards[1][:30] != cards[1][30:]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"traits": smallwits.Traits(chance=True)}, "say so in its `traits`"),
        ({"outcome": lambda g, s: 5 * Pig.outcome(g, s)}, "give that as its `stake`"),
    ],
)
def test_a_batched_game_that_is_not_what_it_declares_gets_no_audit(members, words):
    with pytest.raises(ValueError, match=words):
        smallwits.audit(load_agent("random", type("Changed", (Pig,), members)(target=6)))


def test_cells_that_show_what_is_hidden_get_no_audit():
    game = changed(
        Nim,
        traits=smallwits.Traits(hidden=True),
        observe=lambda _, s: s[:, :1] // 4 + 9 * s[:, :1].clamp(max=3),
    )
    with pytest.raises(ValueError, match="shows a network what `observe` hides"):
        smallwits.audit(load_agent("random", game))


def test_a_cycle_that_is_left_too_rarely_is_refused_and_not_misjudged():
    game = changed(PlainPig, chance=lambda *_: {1: 1 - 1e-7, 6: 1e-7})
    with pytest.raises(ValueError, match="too rarely"):
        smallwits.audit(load_agent("random", game))


@pytest.mark.slow
def test_an_agent_that_peeks_sees_nothing_in_an_audit_or_a_match():
    class Peeks(smallwits.Agent):
        game = make_game("kuhn")

        def policy(self, state):
            wins = (state[:, 0] > state[:, 1]) == (self.game.player(state) > 0)
            return (wins[:, None] == wins.new_tensor([False, True])).float()

    def looks(position):
        assert not len(position.state) and position.line is None
        boards.setdefault((position.player, position.observation), set()).add(
            position.board.tobytes()
        )
        return PASS

    boards, perfect = {}, load_agent("perfect", Peeks.game)
    match = smallwits.match(Peeks(), perfect, games=2000)
    assert match.net < 2 * match.stderr
    assert not smallwits.audit(Peeks()).optimal
    smallwits.match(perfect, looks, games=200)
    assert {*map(len, boards.values())} == {1}


def test_a_game_that_can_go_on_for_ever_has_no_audit_and_still_trains(tmp_path):
    with pytest.raises(ValueError, match="can go on for ever"):
        smallwits.audit(load_agent("random", Stall()))
    run = smallwits.train(
        "learner=q_learning", "games=5000", game=Stall(), folder=tmp_path, quiet=True
    )
    assert run.result["match/net"] > 0 and "audit/nash_conv" not in run.result


def test_a_game_past_the_limit_is_refused_without_a_walk_and_still_trains(
    refusal, cli, monkeypatch
):
    monkeypatch.setattr("smallwits.solvers.extensive.walk.walk", None)
    large = "game=liars_dice", "game.sides=9"
    assert f"{limits.MAX_HISTORIES:,}" in refusal("train", *large)
    assert "No exact audit" in cli("train", *large, "learner=ppo", "games=500").out
