import json

import pytest
import torch

import smallwits
from experiments import delaying_defender, plain_walk
from smallwits.core.agent import LowestBestMove
from smallwits.games.connect4 import ConnectFour, shipped
from smallwits.games.connect4.spec import SPEC


@pytest.fixture
def positions(tmp_path):
    path = tmp_path / "my positions.txt"
    path.write_text("\n".join(shipped.POSITIONS.read_text().splitlines()[::9]))
    return path


def result(tmp_path):
    (path,) = tmp_path.rglob("result.json")
    return json.loads(path.read_text())


def test_the_shipped_network_is_small_and_beats_minimax(cli, tmp_path, positions):
    assert sum(file.stat().st_size for file in shipped.PRETRAINED.iterdir()) <= 2e6
    assert smallwits.load_agent("connect4_pretrained").simulations == 600
    asked = "agent=connect4_pretrained", "opponent=minimax", f"positions={positions}"
    assert cli("evaluate", *asked, "simulations=16", "games=20").code == 0
    figures = result(tmp_path)
    assert figures["positions/alone"] < 0.3
    assert figures["match/net"] > 0.4


@pytest.mark.slow
def test_the_proved_player_is_small_names_its_exceptions_and_wins_the_games_tried():
    """The whole proof takes too long for a test."""
    assert sum(file.stat().st_size for file in shipped.PROVED.iterdir()) <= 20e6
    agent = smallwits.load_agent("connect4_proved")
    count = f" {len(agent.exceptions):,} stored exceptions"
    assert count in agent.best_name
    assert count in SPEC.agent_labels["connect4_proved"]
    game, state = agent.game, agent.game.initial(1, "cpu")
    for reply in (3, 3, 1, 0, 6, 5):
        state = game.step(state, agent.best_moves(state).byte().argmax(1))
        state = game.step(state, torch.tensor([reply]))
    asked, results = plain_walk.walk(agent, state)
    assert asked > 1000
    assert results.keys() == {1}
    assert plain_walk.walk(LowestBestMove(smallwits.load_agent("random", game)), state)[1][-1] > 0
    assert delaying_defender.wins_as_x(agent, 2) == 2


@pytest.mark.slow
def test_a_taught_run_can_be_shipped_once_the_solver_has_taught_it(cli, refusal, monkeypatch):
    monkeypatch.setattr(shipped, "ConnectFour", lambda: ConnectFour(4, 3))
    board = "game=connect4", "game.columns=4", "game.rows=3", "hydra.run.dir=run"
    tiny = "learner=correction", "model=ntuple", "model.length=3", "learner.games_per_epoch=50"
    rebuild = "rebuild", "what=connect4_proved", "agent=run", "out=copy"
    assert cli("train", *board, *tiny, "epochs=2").code == 0
    assert "still in self-play" in refusal(*rebuild)
    assert cli("train", "resume=run", "epochs=3").code == cli(*rebuild).code == 0
    assert "Proved" in cli("prove", "agent=copy/connect4_proved").out


def test_training_logs_mistakes_by_stage_and_its_network_can_be_shipped(cli, tmp_path, positions):
    tiny = "model.width=8", "learner.simulations=2", "learner.parallel_games=10", "games=10"
    audit = f"evaluator.path={positions}", "evaluator.probe_simulations=2", "player.simulations=3"
    recipe = "game=connect4", "model=policy_value_net", "hydra.run.dir=run"
    assert cli("train", *recipe, *tiny, *audit).code == 0
    players, stages = ("alone", "search_2", "search_3"), ("opening", "middle", "end")
    assert {f"positions/{p}_{s}" for p in players for s in stages} <= result(tmp_path).keys()

    assert cli("rebuild", "what=connect4_pretrained", "agent=run", "out=copy").code == 0
    agents = map(smallwits.load_agent, ("run", "copy/connect4_pretrained"))
    first, second = (agent.policy_value(agent.game.parse("44444433333355")) for agent in agents)
    torch.testing.assert_close(first, second, atol=0.005, rtol=0)


@pytest.mark.slow
def test_a_value_network_learns_to_beat_its_untrained_self(cli, positions):
    short = "games=3000", f"evaluator.path={positions}", "hydra.run.dir=run"
    assert cli("train", "game=connect4", "model=value_net", *short).code == 0
    untrained = smallwits.train("game=connect4", "games=1", short[1], folder="untrained")
    agents = map(smallwits.load_agent, ["run", untrained.folder])
    assert smallwits.match(*agents, games=400).conf > 0.2


def test_moves_are_columns_from_one(cli):
    alone = smallwits.load_agent("connect4_pretrained").with_simulations(0)
    assert [alone.move(moves) for moves in ("112233", "776655", "12121", "76767")] == [4, 4, 1, 7]
    out = cli("analyze", "game=connect4", "position=112233", "simulations=5").out
    assert next(line for line in out.splitlines() if "<-" in line).split()[:5] == [
        "4",
        "1",
        "win",
        "at",
        "once",
    ]


def test_a_person_can_play_a_whole_game(cli):
    typed = "0\n8\n" + "1\n2\n7\n6\n3\n4\n5\n" * 21
    out = cli("play", "game=connect4", "simulations=5", "seed=0", typed=typed).out
    assert "Choose 1, 2, 3, 4, 5, 6 or 7." in out
    assert "X . . " in out
    assert out.endswith("The agent wins.\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train game=connect4 model=matchbox", "a box for each position"),
        ("play game=connect4 agent=random simulations=5", "does not search"),
        ("play game=tictactoe agent=connect4_pretrained", "there is no agent"),
        ("train model=policy_value_net optimizer=lbfgs", "needs a fixed data set"),
        ("train game=connect4 evaluator.path=missing", "cannot use missing"),
        ("evaluate agent=connect4_pretrained positions=missing", "cannot use missing"),
        ("rebuild what=connect4_pretrained", "give agent=RUN"),
        ("rebuild what=connect4_proved", "give agent=RUN"),
    ],
)
def test_refusals(refusal, arguments, cause):
    assert cause in refusal(*arguments.split())
