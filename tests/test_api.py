"""The public functions that take objects."""

import subprocess
import sys
import textwrap

import pytest
import torch

import smallwits
from smallwits.core.agent import lowest
from smallwits.core.errors import UserError
from tests.games.nim import Nim
from tests.runs import assert_same, curves, stored


def python(script, folder):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.check_output(command, cwd=folder, text=True)


def test_a_game_object_trains_quietly_and_opens_again(tmp_path, capsys):
    class Local(Nim):
        pass

    game = Local(7)
    run = smallwits.train("games=6000", "audit_every=2000", game=game, quiet=True, folder=tmp_path)
    assert capsys.readouterr().out == ""
    steps, values = run.history["audit/mistakes"]
    assert list(zip(steps, values, strict=True)) == curves(tmp_path)["audit/mistakes"]
    assert steps == [0, 2000, 4000, 6000]
    agent = smallwits.load_agent(run.folder, game)
    assert agent.game is game
    assert smallwits.audit(agent).mistakes == run.result["audit/mistakes"] == values[-1]
    more = smallwits.train(f"resume={tmp_path}", "games=6500", game=game, quiet=True)
    assert more.result["train/games"] == 6500
    with pytest.raises(ValueError, match=r"game\.stones=7"):
        smallwits.train(f"resume={tmp_path}", game=Local(8))


def test_a_game_object_is_stored_with_its_arguments(tmp_path):
    smallwits.train("games=10", game=Nim(7), folder=tmp_path)
    assert smallwits.load_agent(tmp_path, trust=["tests.games.nim"]).game.stones == 7
    with pytest.raises(ValueError, match="stones=7"):
        smallwits.load_agent(tmp_path, Nim(8), trust=["tests.games.nim"])


class Renamed(Nim):
    def __init__(self, heap=10):
        super().__init__(heap)


def test_a_game_whose_arguments_are_lost_is_never_rebuilt_from_defaults(tmp_path):
    smallwits.train("games=10", game=Renamed(7), folder=tmp_path)
    with pytest.raises(ValueError, match="pass the same game"):
        smallwits.load_agent(tmp_path, trust=[__name__])
    with pytest.raises(ValueError, match="stones=7"):
        smallwits.train(f"resume={tmp_path}", game=Renamed(8))


class Seeded(Nim):
    def __init__(self, seed):
        super().__init__()
        self.seed = seed


def test_a_game_may_have_an_argument_with_a_reserved_name(tmp_path):
    run = smallwits.train("games=10", game=Seeded(3), folder=tmp_path)
    assert smallwits.load_agent(run, trust=[__name__]).game.seed == 3


@pytest.mark.slow
def test_a_built_in_game_trains_alike_as_an_object_and_by_name(tmp_path):
    short = "games=20", "learner.parallel_games=20"
    smallwits.train(*short, game=smallwits.make_game("connect4"), folder=tmp_path / "object")
    smallwits.train(*short, "game=connect4", folder=tmp_path / "name")
    assert_same(*(stored(tmp_path / how)["learner"] for how in ("object", "name")))
    assert smallwits.load_agent(tmp_path / "object").game.num_moves == 7


@pytest.mark.parametrize(("name", "best"), [("tictactoe", "perfect"), ("cribbage", "greedy")])
def test_a_match_gives_what_evaluate_gives(cli, tmp_path, name, best):
    game = smallwits.make_game(name)
    agent, opponent = smallwits.load_agent(best, game), smallwits.load_agent("random", game)
    match = smallwits.match(agent, opponent, games=200, seed=3)
    settings = f"game={name} agent={best} opponent=random games=200 seed=3 hydra.run.dir=match"
    assert str(match) in cli("evaluate", *settings.split()).out
    assert match.games == 200
    assert match.net > match.conf > 0.5


def test_two_games_have_a_standard_error(game):
    agent = smallwits.load_agent("random", game)
    assert torch.tensor(smallwits.match(agent, agent, games=2).stderr).isfinite()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: smallwits.make_game("chess"), "choose tictactoe, connect4"),
        (lambda: smallwits.make_game("tictactoe", size=4), "unknown key game.size"),
        (lambda: smallwits.analyze("perfect"), "use load_agent"),
        (lambda: smallwits.cribbage.score_hand("2h4h6h8h", "Ks", "false"), "True or False"),
        (lambda: smallwits.train(game=Nim), "give an instance"),
        (lambda: smallwits.train("game=connect4", game=Nim()), "given twice"),
        (lambda: smallwits.load_agent("random", "connect4"), "make_game"),
        (lambda: smallwits.match("random", "perfect"), "use load_agent"),
        (lambda: smallwits.match(*map(smallwits.load_agent, ["random", "greedy"])), "same game"),
        (lambda: smallwits.match(*map(smallwits.load_agent, ["random"] * 2), 1), "games=1"),
    ],
)
def test_bad_arguments_are_explained(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.slow
def test_train_works_inside_another_hydra_app(tmp_path):
    (tmp_path / "theirs.yaml").write_text("rounds: 10")
    script = """
        import os, hydra, smallwits

        @hydra.main(os.getcwd(), "theirs", version_base="1.2")
        def main(config):
            run = smallwits.train(f"games={config.rounds}", quiet=True)
            again = hydra.compose("theirs", ["rounds=20"])
            print(run.result["train/games"], again.rounds, hydra.version.getbase())

        main()
    """
    assert python(script, tmp_path) == "10 20 1.2\n"


@pytest.mark.slow
def test_an_audit_loads_no_other_game(short_run, tmp_path):
    script = f"""
        import sys, smallwits
        for name in ("perfect", {str(short_run)!r}):
            smallwits.audit(smallwits.load_agent(name))
        print([name for name in sys.modules if "cribbage" in name or "connect4" in name])
    """
    assert python(script, tmp_path) == "[]\n"


class Gaps(Nim):
    def __init__(self, gaps):
        super().__init__(4)
        self.gaps = gaps


def test_games_that_differ_only_in_a_list_are_two_games():
    first, second = (smallwits.load_agent("random", Gaps([gap])) for gap in (1, 2))
    with pytest.raises(UserError, match=r"gaps=\[1\] and its opponent"):
        smallwits.match(first, second)


@pytest.mark.parametrize("gaps", [((1, 1),), {(1, 1): 1}])
def test_an_argument_that_a_run_cannot_store_as_it_is_gets_a_warning(tmp_path, gaps):
    with pytest.warns(match="game.gaps cannot be stored as it is"):
        run = smallwits.train("games=1", game=Gaps(gaps), folder=tmp_path)
    assert smallwits.load_agent(run, Gaps(gaps)).game.gaps == gaps


def test_an_annotation_that_cannot_be_read_is_named():
    class Hidden(Nim):
        def __init__(self, stones: "Count" = 4):  # noqa: F821
            super().__init__(stones)

    with pytest.raises(UserError, match="'Count' is not defined"):
        smallwits.train(game=Hidden())


@pytest.mark.parametrize("games", [40, 41])
def test_each_opening_is_played_from_both_sides_even_in_an_odd_match(games):
    class Leftmost(smallwits.Agent):
        game = smallwits.make_game("connect4")

        def policy(self, state):
            return lowest(self.game.legal_moves(state)).float()

    pairs = smallwits.match(Leftmost(), Leftmost(), games).pairs
    assert sum(count for pair, count in pairs.items() if len(pair) == 2 and not sum(pair)) == 20


def test_a_finished_state_is_not_analyzed(game, graph):
    with pytest.raises(UserError, match="the game is over"):
        smallwits.analyze(smallwits.load_agent("random"), graph.states[graph.is_finished][0])
