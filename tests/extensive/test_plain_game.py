"""A `PlainGame` works wherever a `Game` does, and `check_game` names what is wrong with one."""

import random

import pytest
import torch

import smallwits
from smallwits import load_agent, make_game
from smallwits.config.build import build
from smallwits.config.compose import compose
from smallwits.games.kuhn import Kuhn
from smallwits.games.liars_dice import LiarsDice
from smallwits.plain.cells import CellCode
from smallwits.solvers import limits
from smallwits.solvers.soundness import random_games
from smallwits.training.job import run_config_of
from tests.extensive.games import Guess, Noughts, PlainPig, Stall, changed


def leftmost(position):
    return position.legal_moves[0]


def test_plain_noughts_and_crosses_has_the_audit_of_ours():
    plain, ours = (
        smallwits.audit(smallwits.as_agent(leftmost, Noughts())),
        smallwits.audit(leftmost),
    )
    assert plain.metrics() == ours.metrics()
    assert plain.diagnosis.counts == ours.diagnosis.counts


def test_its_rules_are_the_same_walked_or_not(monkeypatch):
    walked = make_game(Noughts())
    states = torch.cat([*random_games(walked, 30)])
    monkeypatch.setattr(limits, "SMALL", 10)
    direct = make_game(Noughts())
    assert walked.graph and not direct.graph
    for rule in ("player", "legal_moves", "outcome", "finished", "successors"):
        assert torch.equal(getattr(walked, rule)(states), getattr(direct, rule)(states))
    moves = torch.arange(len(states)) % 9  # Some are illegal, which the plain rules refuse.
    assert torch.equal(walked.step(states, moves), direct.step(states, moves))


def test_once_it_is_walked_training_never_calls_its_rules(monkeypatch):
    game = make_game(Noughts())
    learner = build(run_config_of(compose("train", []), game), game=game).learner
    for rule in ("player", "legal_moves", "step", "outcome"):
        monkeypatch.setattr(Noughts, rule, None)
    learner.step(1000)
    assert learner.progress == 1000


@pytest.mark.slow
@pytest.mark.parametrize(
    "recipe",
    [
        "games=2000",
        "learner=online_td games=500",
        "learner=dqn games=1000",
        "learner=sarsa games=5000",
        "model=matchbox games=2000",
        "model=ntuple games=1000",
        "model=linear encoding=onehot epochs=2",
        "model=policy_value_net games=50 learner.parallel_games=50 player.simulations=0",
    ],
)
def test_every_kind_of_learner_trains_in_it_and_the_run_opens(tmp_path, recipe):
    run = smallwits.train(*recipe.split(), game=Noughts(), folder=tmp_path, quiet=True)
    agent = load_agent(run, trust=[Noughts.__module__])
    assert smallwits.audit(agent).mistakes == run.result["audit/mistakes"]


@pytest.mark.slow
def test_it_is_proved_analyzed_matched_and_offered_to_pettingzoo():
    perfect = load_agent("perfect", Noughts())
    assert smallwits.prove(perfect, "o").result == "proved"
    assert smallwits.analyze(perfect, (1, 1, 0, -1, -1, 0, 0, 0, 0)).moves[0].move == 2
    assert smallwits.match(perfect, load_agent("minimax", Noughts()), games=10).net >= 0
    assert smallwits.pettingzoo_env(Noughts()).action_space("player_0").n == 9


def test_changed_rules_get_their_own_figures():
    agent = load_agent("random", plain := PlainPig(5))
    before, plain.target = smallwits.audit(agent).game_value, 10
    assert smallwits.audit(agent).game_value == pytest.approx(2 * 0.709424323 - 1) != before


def test_a_versioned_game_follows_a_change_of_its_settings(tmp_path):
    game = make_game(plain := changed(PlainPig, version=1, __init__=PlainPig.__init__))
    width, plain.target = game.board_shape[1], 20
    assert smallwits.audit(load_agent("random", game)).game_value == pytest.approx(0.2311171)
    run = smallwits.train("learner=ppo", "games=10", game=game, folder=tmp_path, quiet=True)
    assert run.result["audit/game_value"] == pytest.approx(0.2311171)
    assert next(iter(run.load().learner["network"].values())).shape[1] > width


class Rare(smallwits.PlainGame):
    """Twelve moves, of which only one line leads to a roll."""

    num_moves = 2

    def initial(self):
        return (1,)

    def player(self, state):
        return 0 if state[0] == 4096 else 1

    def legal_moves(self, state):
        return [0, 1] if state[0] < 4096 else []

    def chance(self, state):
        return {1 << 40: 0.9, 1 << 41: 0.1}

    def step(self, state, move):
        return (2 * state[0] + move,)

    def outcome(self, state):
        return {1: 1, 2: -1}.get(state[0] >> 40, 0)


def test_a_roll_that_random_games_miss_is_not_taken_for_an_ending(monkeypatch):
    monkeypatch.setattr(limits, "SMALL", 100)
    perfect = load_agent("perfect", Rare())
    assert smallwits.audit(perfect).game_value == pytest.approx(0.8)
    as_x = [pair[0] for pair in smallwits.match(perfect, perfect, games=2000).rounds.elements()]
    assert sum(as_x) / len(as_x) == pytest.approx(0.8, abs=0.06)


def test_cells_tell_apart_counts_and_bit_masks():
    rows = torch.cartesian_prod(torch.tensor([-1, 0, 7]), torch.arange(-300, 300))
    cells = CellCode.covering(rows).cells(rows)
    assert len(cells.unique(dim=0)) == len(rows) and cells.shape[1] < 16
    from_a_sample = CellCode.covering(torch.arange(9)[:, None], is_sample=True)
    assert len(from_a_sample.cells(torch.arange(200)[:, None]).unique(dim=0)) == 200


@pytest.mark.parametrize(
    "game", [Noughts(), PlainPig(), Guess(), Kuhn(), make_game("pig", target=9)]
)
def test_a_sound_game_passes(game):
    smallwits.check_game(game)


def stays(self, state, move):
    return state if state[0] + state[2] > 9 else PlainPig.step(self, state, move)


def forgets_its_card(self, state):
    return Kuhn.observe(self, state) if state[3] < 0 else (9, *state[2:4])


@pytest.mark.parametrize(
    ("game", "members", "words"),
    [
        (Guess, {"chance": lambda *_: {0: 0.5, 1: 0.4}}, "sum to 0.9 in the state"),
        (Guess, {"chance": lambda *_: {0: 1.5, 1: -0.5}}, "none may be negative"),
        (Guess, {"chance": lambda *_: [0, 1]}, "give a dict"),
        (Guess, {"chance": smallwits.PlainGame.chance}, "add a `chance` method"),
        (
            Guess,
            {"legal_moves": lambda _, s: [s[0]] if s[1] < 0 else []},
            "gives away what is hidden",
        ),
        (Kuhn, {"observe": forgets_its_card}, "observe forgets"),
        (Kuhn, {"observe": lambda _, s: (s[0], *[m for m in s[2:] if m >= 0])}, "of one length"),
        (
            PlainPig,
            {"player": lambda _, s: 0 if s[4] or s[0] + s[2] > 9 else s[3], "step": stays},
            "must not give 0",
        ),
        (Guess, {"legal_moves": lambda *_: 2}, "legal_moves gives 2"),
        (Guess, {"outcome": lambda *_: random.random()}, "random numbers"),
        (Guess, {"legal_moves": lambda _, s: [s[1] < 0] * 2 * (not s[2])}, "gives a mask"),
        (Guess, {"render": lambda _, state: str(state[2])}, "it gets an observation"),
        (Stall, {}, "can go on for ever"),
        (
            Noughts,
            {"step": lambda g, s, m: Noughts.step(g, s, random.choice(g.legal_moves(s)))},
            "random numbers",
        ),
        (Noughts, {"initial": lambda _: ((0,) * 3,) * 3}, "flat tuple"),
        (Noughts, {"player": lambda _, s: 1 + sum(s)}, "player gives 2"),
        (Noughts, {"num_moves": 8}, "raise num_moves"),
        (Guess, {"outcome": lambda *_: None}, "outcome gives None"),
    ],
)
def test_check_game_names_the_broken_rule(game, members, words):
    with pytest.raises(ValueError, match=words):
        smallwits.check_game(changed(game, **members))


@pytest.mark.parametrize(
    ("members", "words"),
    [
        (
            {
                "observe": lambda g, s: (
                    s[g.player(s) < 0],
                    sum(s[2:]),
                    max(g.legal_moves(s)) - min(g.legal_moves(s)),
                )
            },
            "forgets",
        ),
        (
            {
                "legal_moves": lambda g, s: LiarsDice.legal_moves(g, s)[
                    s[1] % 2 * (1 not in s[2:]) :
                ]
            },
            "gives away",
        ),
    ],
)
def test_a_game_too_large_to_walk_is_checked_on_random_games(members, words):
    game = type("Changed", (LiarsDice,), members)(sides=12)
    with pytest.raises(ValueError, match=words):
        smallwits.check_game(game)
    assert make_game(game).graph is None
