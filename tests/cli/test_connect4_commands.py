import json

import pytest

import smallwits
from smallwits.games.connect4 import shipped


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


def test_training_logs_mistakes_by_stage_and_its_network_can_be_shipped(cli, tmp_path, positions):
    tiny = "model.width=8", "learner.simulations=2", "learner.parallel_games=10", "games=10"
    audit = f"evaluator.path={positions}", "evaluator.probe_simulations=2", "player.simulations=3"
    recipe = "game=connect4", "model=policy_value_net", "hydra.run.dir=run"
    assert cli("train", *recipe, *tiny, *audit).code == 0
    players, stages = ("alone", "search_2", "search_3"), ("opening", "middle", "end")
    assert {f"positions/{p}_{s}" for p in players for s in stages} <= result(tmp_path).keys()

    assert cli("rebuild", "what=connect4_pretrained", "agent=run", "out=copy").code == 0
    agents = map(smallwits.load_agent, ("run", "copy/connect4_pretrained"))
    first, second = (str(smallwits.analyze(agent, "44444433333355")) for agent in agents)
    assert first == second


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
    ],
)
def test_refusals(refusal, arguments, cause):
    assert cause in refusal(*arguments.split())
