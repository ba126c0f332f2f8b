"""Both learners that start from an agent's own refutations: without a solver, and with one."""

import pytest
import torch

import smallwits
from benchmarks.measure import advance
from smallwits.core.agent import LowestBestMove
from smallwits.learners.refutation.walk import worst_games
from smallwits.solvers import limits, tables
from smallwits.solvers.game_tree import positions_along
from smallwits.training.job import learner_for
from tests.games.agents import Hashed
from tests.games.nim import Nim
from tests.runs import assert_same, stored

SMALL = "model=ntuple", "model.tuples=30", "model.length=5"
SELF_PLAY = "learner=refutation", "learner.walk_every=1000", *SMALL
TAUGHT = "learner=correction", "learner.games_per_epoch=100", "learner.parallel_games=100", *SMALL
WEAK = "learner.patch_tuples=1", "learner.patch_length=1"
GAMES = [
    "game=tictactoe",
    "game=dots_and_boxes game.rows=1",
    "game=mnk game.misere=true",
    "game=connect4 game.columns=4 game.rows=3",
]


def by_recursion(agent, sign, state):
    """The worst result of the lowest of its best moves."""
    game = agent.game
    if game.finished(state):
        return sign * int(game.outcome(state))
    own = game.player(state) == sign
    moves = (agent.best_moves if own else game.legal_moves)(state)[0].nonzero()[
        : 1 if own else None
    ]
    return min(by_recursion(agent, sign, game.step(state, move)) for move in moves)


GOOD = "proved", "lost_by_force"


def is_proved(agent):
    return all(smallwits.prove(agent, seat).result in GOOD for seat in "xo")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", ["perfect", "hashed"])
def test_the_worst_games_are_those_of_a_plain_recursion(game, name, sign):
    agent = LowestBestMove(Hashed(game) if name == "hashed" else smallwits.load_agent(name, game))
    worst = worst_games(agent, sign, 1000, torch.Generator())
    assert worst.is_exact
    assert worst.result == by_recursion(agent, sign, game.initial(1, "cpu"))
    for line in worst.lines[:20]:
        end = positions_along(game, tuple(line[line >= 0].tolist()))[-1:]
        assert game.finished(end)
        assert sign * game.outcome(end) == worst.result


@pytest.mark.parametrize("game", GAMES)
def test_self_play_stops_when_it_is_optimal_and_never_asks_a_solver(monkeypatch, game):
    with monkeypatch.context() as patch:
        patch.delattr(tables, "solve")
        learner = learner_for(*game.split(), *SELF_PLAY)
        while not learner.has_finished():
            assert learner.progress < 60_000
            learner.step(1000)
    assert "No solver taught it. Proved optimal" in learner.report().text
    assert is_proved(learner.agent())


def test_a_walk_that_drops_positions_proves_nothing():
    learner = learner_for(*SELF_PLAY, "learner.walk_width=3")
    advance(learner, 10_000)
    assert not learner.has_finished()
    assert "Not proved: in a sample" in learner.report().text


@pytest.mark.parametrize("game", GAMES)
def test_the_solver_teaches_until_no_exception_is_needed(game):
    learner = learner_for(
        *game.split(), *TAUGHT, "learner.self_play_epochs=0", "learner.quick_moves=3"
    )
    assert not is_proved(learner.agent())
    while not learner.has_finished():
        assert learner.progress < 15
        learner.step(1)
    assert is_proved(learner.agent())
    assert "The solver taught it" in learner.report().text
    assert "solver-taught, 0 stored exceptions" in str(smallwits.prove(learner.agent()))


@pytest.mark.parametrize("game", [GAMES[0], GAMES[-1]])
def test_too_small_a_patch_leaves_exceptions_with_which_the_saved_agent_is_proved(tmp_path, game):
    run = smallwits.train(*game.split(), *TAUGHT, *WEAK, "epochs=3", folder=tmp_path)
    agent = smallwits.load_agent(run)
    assert f"{run.result['correction/exceptions']} stored exceptions" in agent.best_name
    assert is_proved(agent)
    agent.overrule(agent.exceptions.states[:0], agent.moves[:0])
    assert not is_proved(agent)


def test_the_exceptions_are_those_of_a_plain_walk(game, graph, solution):
    learner = learner_for(*TAUGHT)
    advance(learner, 2)
    agent, met, wrong = learner.agent(), set(), set()

    def key(state):
        return min(map(tuple, game.symmetries(state)[0][0].tolist()))

    def walk(state, sign):
        if game.finished(state) or (sign, key(state)) in met:
            return
        met.add((sign, key(state)))
        state = state.new_tensor([key(state)])
        after, legal = game.successors(state)[0], game.legal_moves(state)[0]
        if game.player(state) != sign:
            for child in after[legal]:
                walk(child[None], sign)
        elif not (sign * game.outcome(after[legal]) > 0).any():
            scores, sound = agent.scores(state)[0], solution.move_values[graph.nodes(state)][0] >= 0
            move = scores.where(sound, -torch.inf).argmax()
            if move != scores.argmax():
                wrong.add(key(state))
            walk(after[move, None], sign)

    for sign in (1, -1):
        walk(game.initial(1, "cpu"), sign)
    learner.walk()
    assert {key(state[None]) for state in learner.player.exceptions.states} == wrong != set()


def test_the_taught_learner_starts_as_td_does():
    taught = learner_for(*TAUGHT)
    alone = learner_for("learner.parallel_games=100", *SMALL)
    advance(taught, 2)
    advance(alone, 200)
    assert_same(taught.state_dict()["self_play"], alone.state_dict())


@pytest.mark.parametrize(
    ("recipe", "unit", "stops"),
    [
        (SELF_PLAY, "games", [1500, 3000]),
        ((*TAUGHT, "learner.patch_length=1"), "epochs", [1, 3, 4]),
    ],
    ids=["refutation", "correction"],
)
@pytest.mark.slow
def test_a_resumed_run_equals_a_straight_one(tmp_path, recipe, unit, stops):
    recipe = *GAMES[-1].split(), *recipe
    straight = smallwits.train(*recipe, f"{unit}={stops[-1]}", folder=tmp_path / "straight")
    parts = smallwits.train(*recipe, f"{unit}={stops[0]}", folder=tmp_path / "parts")
    for stop in stops[1:]:
        smallwits.train(f"resume={parts.folder}", f"{unit}={stop}")
    assert straight.result[f"train/{unit}"] == stops[-1]
    assert_same(stored(parts.folder)["learner"], stored(straight.folder)["learner"])


def test_a_run_ends_when_it_has_finished_and_more_budget_changes_nothing(tmp_path):
    run = smallwits.train(*TAUGHT, "epochs=20", folder=tmp_path)
    assert run.result["correction/exceptions"] == 0
    assert (epochs := run.result["train/epochs"]) < 20
    assert smallwits.train(f"resume={run.folder}", "epochs=200").result["train/epochs"] == epochs


def test_what_the_solver_cannot_teach_is_refused(refusal, monkeypatch):
    assert "too large to solve; choose" in refusal("train", *TAUGHT, "game=hex", "game.size=7")
    assert "choose model=ntuple" in refusal("train", "learner=correction", "model=value_net")
    too_many = "game=connect4", "learner.patch_tuples=99"
    assert "lower learner.patch_tuples" in refusal("train", *TAUGHT, *too_many)
    assert len(learner_for("learner=correction", "model.tuples=3").agent().network.cells) == 3
    learner = learner_for(*TAUGHT, "learner.self_play_epochs=0")
    assert learner.describe()
    monkeypatch.setattr(limits, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="fill the limit"):
        learner.step(1)


@pytest.mark.parametrize(("states", "moves"), [((1, 1), [0]), ((1, 9), [9]), ((2, 9), [0])])
def test_stored_exceptions_must_fit_the_game(states, moves):
    with pytest.raises(ValueError, match="do not fit"):
        learner_for(*TAUGHT).player.overrule(torch.zeros(states).char(), torch.tensor(moves))


class Strict(Nim):
    """The contract does not ask a game to take an empty batch."""

    def cells(self, state):
        return super().cells(state).reshape(len(state), -1)

    def step(self, state, move):
        return super().step(state, move).reshape(len(state), -1)


@pytest.mark.parametrize("recipe", [(*SELF_PLAY, "games=5000"), TAUGHT], ids=["alone", "taught"])
def test_a_users_game_is_learned_and_proved(tmp_path, recipe):
    run = smallwits.train(*recipe, game=Strict(), folder=tmp_path)
    assert is_proved(smallwits.load_agent(run, trust=[__name__]))
