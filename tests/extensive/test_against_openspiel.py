"""Rules, best responses and CFR, each against OpenSpiel's."""

import random

import numpy as np
import pyspiel
import pytest
import torch

import smallwits
from smallwits.solvers.extensive.walk import graph_if_any
from smallwits.training.job import learner_for

SLOW = pytest.mark.slow
OURS = [
    ("kuhn", {}, "kuhn_poker"),
    ("leduc", {}, "leduc_poker"),
    ("liars_dice", {"sides": 3}, "liars_dice(dice_sides=3)"),
    pytest.param("liars_dice", {}, "liars_dice", marks=SLOW),
]
THEIRS = [
    ("openspiel", {"name": name}, name)
    for name in (
        "dark_hex(num_rows=2,num_cols=2)",
        "turn_based_simultaneous_game(game=goofspiel(num_cards=3,imp_info=True))",
    )
]


class RandomPolicy:
    """Another distribution in each information state. Some moves have no probability."""

    def __init__(self, seed):
        self.seed, self.table = seed, {}

    def action_probabilities(self, state):
        draws = random.Random(f"{self.seed} {state.information_state_string()}")
        weights = [draws.random() * (draws.random() < 0.8) for _ in state.legal_actions()]
        weights[0] += not any(weights)
        pairs = [(m, w / sum(weights)) for m, w in zip(state.legal_actions(), weights, strict=True)]
        self.table[state.information_state_string()] = pairs
        return dict(pairs)


@pytest.mark.parametrize(("name", "options", "peer"), OURS)
def test_the_rules_agree_move_for_move_and_hide_the_same(name, options, peer):
    plain, seen = smallwits.make_game(name, **options).as_written, set()

    def visit(ours, theirs):
        if theirs.is_chance_node():
            assert plain.player(ours) == 0
            assert plain.chance(ours) == pytest.approx(dict(theirs.chance_outcomes()))
        else:
            assert [*plain.legal_moves(ours)] == theirs.legal_actions()
        if theirs.is_terminal():
            assert plain.player(ours) != 0 and plain.outcome(ours) == theirs.returns()[0]
        elif not theirs.is_chance_node():
            assert plain.player(ours) == 1 - 2 * theirs.current_player()
            seen.add(((plain.player(ours), plain.observe(ours)), theirs.information_state_string()))
        for move in theirs.legal_actions():
            visit(plain.step(ours, move), theirs.child(move))

    visit(plain.initial(), pyspiel.load_game(peer).new_initial_state())
    assert len(seen) == len(dict(seen)) == len({theirs for _, theirs in seen})


@pytest.mark.parametrize(("name", "options", "peer"), [*OURS, *THEIRS])
def test_nash_conv_agrees_on_random_policies(name, options, peer):
    game = smallwits.make_game(name, **options)
    for policy in map(RandomPolicy, range(2)):
        result = smallwits.audit(smallwits.as_agent(policy, game))
        assert result.positions == len(policy.table)
        theirs = pyspiel.nash_conv(pyspiel.load_game(peer), policy.table)
        assert result.nash_conv == pytest.approx(theirs, abs=1e-9)
        assert sum(seat.regret for seat in result.seats.values()) == pytest.approx(theirs, abs=1e-9)


def test_an_openspiel_game_of_chance_has_the_value_of_its_expectiminimax():
    def value(state):
        if state.is_terminal():
            return state.returns()[0]
        if state.is_chance_node():
            return sum(
                chance * value(state.child(move)) for move, chance in state.chance_outcomes()
            )
        return (min if state.current_player() else max)(
            value(state.child(m)) for m in state.legal_actions()
        )

    name = "pig(winscore=4,horizon=5,diceoutcomes=3)"
    result = smallwits.audit(
        smallwits.load_agent("perfect", smallwits.make_game("openspiel", name=name))
    )
    assert result.optimal
    assert result.game_value == pytest.approx(value(pyspiel.load_game(name).new_initial_state()))


@pytest.mark.parametrize(("variant", "solver"), [("cfr", "CFRSolver"), ("plus", "CFRPlusSolver")])
@pytest.mark.parametrize(
    ("name", "peer", "steps"), [("kuhn", "kuhn_poker", 200), ("leduc", "leduc_poker", 15)]
)
def test_cfr_follows_openspiels_iterates(name, peer, steps, variant, solver):
    learner, rules = (
        learner_for(f"game={name}", f"learner.variant={variant}"),
        pyspiel.load_game(peer),
    )
    theirs, graph, states = getattr(pyspiel, solver)(rules), graph_if_any(learner.game), []
    for node in graph.examples.tolist():
        states.append(state := rules.new_initial_state())
        for move in graph.edges.moves[graph.path_to(node)].tolist():
            state.apply_action(move)
    for _ in range(steps):
        learner.step(1), theirs.evaluate_and_update_policy()
        average, expected = theirs.average_policy(), np.zeros((len(states), learner.game.num_moves))
        for row, state in zip(expected, states, strict=True):
            chances = average.action_probabilities(state)
            row[[*chances]] = [*chances.values()]
        found = learner.agent().policy(graph.states(graph.examples))
        torch.testing.assert_close(found, torch.from_numpy(expected), rtol=0, atol=1e-9)
