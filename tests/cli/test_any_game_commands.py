"""The commands on games that are won by force, large, or too large for a table."""

import json
from pathlib import Path

import pytest

import smallwits
from smallwits.evaluation import board_auditor
from smallwits.web.catalogue import Catalogue

LADDER = "hexapawn", "mnk", "hex", "dots_and_boxes"
TINY = {
    "value_net": ["games=100", "learner.parallel_games=100"],
    "matchbox": ["games=100"],
    "mlp_1000": ["epochs=1", "model.hidden=[8]"],
    "policy_value_net": ["games=8", "learner.parallel_games=8", "player.simulations=0"],
}


def saved(folder):
    return json.loads(Path(folder, "result.json").read_text())


@pytest.mark.parametrize("model", TINY)
@pytest.mark.parametrize("name", LADDER)
@pytest.mark.slow
def test_each_game_trains_each_model_and_opens_again(tmp_path, name, model):
    run = smallwits.train(f"game={name}", f"model={model}", *TINY[model], folder=tmp_path / "run")
    again = smallwits.audit(smallwits.load_agent(run.folder))
    assert again.metrics().items() <= run.result.items()


@pytest.mark.slow
def test_matchboxes_learn_hexapawn_and_the_report_judges_by_the_games_value(cli):
    sweep = "game=hexapawn", "model=matchbox", "games=1,20000", "hydra.sweep.dir=sweep"
    assert "it never falls short; as it really plays, it does." in cli("train", "-m", *sweep).out
    held = cli("evaluate", "agent=sweep/1", "best_move=true", "games=2").out
    assert "X loses this game by force; as O it always wins." in held
    head, untrained, trained = cli("report", "runs=sweep").out.splitlines()[-5:-2]
    assert head.split()[2:4] == ["audit/optimal", "audit/nash_conv"]
    # Its fullest colour always wins as O, but a drawn bead can still lose.
    assert (untrained.split()[2], trained.split()[2]) == ("no", "no")
    assert 0 < float(trained.split()[3]) < float(untrained.split()[3]) / 2
    rows = cli("report", "runs=sweep", "metrics=[first/optimal]").out.splitlines()[-4:-2]
    assert [row.split()[-1] for row in rows] == ["never", "never"]


@pytest.mark.parametrize("affordable", [True, False])
def test_a_large_table_is_sampled_while_training_and_it_says_what_was_done_at_the_end(
    all_large, monkeypatch, capsys, tmp_path, affordable
):
    monkeypatch.setattr(board_auditor, "AFFORDABLE", 9 * 4520 - (not affordable))
    keys = "games=1000", "audit_every=500", "learner.parallel_games=500"
    run = smallwits.train(*keys, folder=tmp_path / "run")
    out, history = capsys.readouterr().out, run.history
    assert history["positions/alone"].steps == [0, 500, 1000]
    assert ("in all 4,520 unfinished positions" in out) == affordable
    assert ("a fixed sample" in out and "not audited in all 4,520" in out) != affordable
    assert ("audit/mistakes" in history) == affordable
    if affordable:
        share = run.result["audit/mistakes"] / 4520
        assert run.result["positions/alone"] == pytest.approx(share, abs=0.002)


def test_a_game_with_no_table_trains_on_matches_and_is_sent_to_prove(cli, refusal):
    game = "game=hex", "game.size=5"
    out = cli("train", *game, "games=10", "learner.parallel_games=10", "hydra.run.dir=run").out
    assert "too large to audit, so the measure is a match" in out
    assert {"probe/net", "match/net"} <= saved("run").keys()
    assert "use prove" in cli("evaluate", "agent=run", "games=10").out
    assert "unsolved" in cli("analyze", "agent=run").out
    assert "use prove" in refusal("play", *game, "agent=perfect")
    assert "give target=" in refusal("prove", "agent=run")


@pytest.mark.parametrize(
    ("agent", "seat"),
    [
        (["game=connect4", "game.rows=4", "game.columns=4", "agent=minimax", "depth=1"], "x"),
        (["game=hexapawn", "agent=random", "best_move=true"], "o"),
        (["game=dots_and_boxes", "agent=minimax"], "x"),
    ],
)
def test_the_refuting_game_beats_the_agent_in_play(cli, agent, seat):
    out = cli("prove", *agent, f"seat={seat}", "hydra.run.dir=proof").out
    result = saved("proof")
    assert result["proof/result"] == "refuted"
    assert result["proof/positions"] < 500
    assert max(map(len, out.partition("Moves:")[2].splitlines())) <= 80

    how = " ".join(out.partition("play the same agent with ")[2].partition("Saved")[0].split())
    keys, _, moves = how.partition(". Your moves: ")
    assert "seed=" in keys  # Each of these has moves that tie.
    typed = moves.replace(" ", "\n")
    assert cli("play", *dict.fromkeys([*agent, *keys.split()]), typed=typed).out.endswith(
        "You win.\n"
    )


def test_cribbage_has_no_proof(refusal):
    assert "has chance" in refusal("prove", "game=cribbage", "agent=greedy")


@pytest.mark.parametrize("name", LADDER)
def test_exported_labels_read_back(cli, name):
    assert cli("export", f"game={name}", "path=moves.txt").code == 0
    out = cli("evaluate", f"game={name}", "positions=moves.txt", "games=2", "hydra.run.dir=run").out
    assert "Using a built-in: agent=perfect" in out
    assert saved("run")["positions/alone"] == 0


def test_a_run_of_another_size_is_not_picked_or_offered(cli):
    small = "game=connect4", "game.columns=4", "game.rows=3"
    assert cli("train", *small, "model=matchbox", "games=1").code == 0
    assert "Using the newest run" in cli("analyze", *small).out
    assert "Using a built-in" in cli("analyze", "game=connect4", "simulations=0").out
    offered = Catalogue(Path("outputs"), []).agent_list("connect4")
    assert {agent["id"].partition(":")[0] for agent in offered} == {"built-in"}


def test_a_size_without_its_game_gets_the_fix(refusal):
    assert "add game=NAME" in refusal("evaluate", "agent=perfect", "game.columns=5")
