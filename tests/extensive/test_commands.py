import csv
import re

import pytest

import smallwits
from smallwits.reporting.verdicts import EXPLOITABILITY, established
from smallwits.training.run import Run


@pytest.mark.parametrize("game", ["game=leduc", "game=openspiel game.name=leduc_poker"])
def test_play_shows_one_private_card_and_never_the_agents(cli, game):
    for seed in range(4):
        code, out, _ = cli(
            "play", *game.split(), "agent=random", f"seed={seed}", "seat=o", typed="9\ncall\n" * 9
        )
        assert (
            code == 0 and "not a legal move" in out and re.search("win|draw", out.splitlines()[-1])
        )
        assert len({*re.findall(r"holding \w+|Private: \d+", out)}) == 1
        assert "Chance gives" not in out and "cards" not in out.lower()


def test_play_tells_the_dice_and_gives_a_hint(cli):
    out = cli("play", "game=pig", "game.target=10", "seed=0", typed="hint\n" + "roll\n" * 99).out
    assert "Hint: equilibrium play is roll." in out and "Chance gives" in out
    assert out.endswith(("You win.\n", "The agent wins.\n"))


def test_analyze_values_a_move_by_the_odds_of_the_hidden_card(cli, refusal):
    out = cli("analyze", "game=kuhn", "agent=random", "position=[2,1,-1]").out
    assert re.search(
        r"O to move.*0 pass +0.500 +0.000 +-1.000\n1 bet +0.500 +1.000 +2.000",
        out,
        re.S,
    )
    queen = smallwits.analyze(
        smallwits.load_agent("perfect", smallwits.make_game("kuhn")), (1, 0, 1)
    )
    assert [move.value for move in queen.moves] == pytest.approx([-1, -1])  # It is indifferent.
    assert "give the mover's observation" in refusal("analyze", "game=kuhn", "position=[7,7,7]")


@pytest.mark.slow
def test_evaluate_saves_a_page_and_report_compares_the_variants(cli, tmp_path):
    assert (
        "exploitability (NashConv / 2) 0.4583"
        in cli("evaluate", "game=kuhn", "agent=random", "hydra.run.dir=one").out
    )
    assert "the decisions that cost it most" in (tmp_path / "one/audit.html").read_text()
    assert Run(tmp_path / "one").result["audit/regret_o"] == pytest.approx(5 / 9)
    cli(
        "train", "-m", "game=leduc", "learner.variant=cfr,plus", "epochs=2", "hydra.sweep.dir=sweep"
    )
    out = cli("report", "runs=sweep", "formats=[png]").out
    assert "audit/nash_conv" in out and "unbeatable" not in out
    assert (tmp_path / "sweep/report/curves.png").exists()


@pytest.mark.slow
def test_a_league_works_out_what_a_long_match_finds_and_a_fault_loses_the_stake(cli, tmp_path):
    bots = {
        "bets": "1",
        "faulty": "1 if p.observation[0] else None",
        "coin": "__import__('random').choice([0, 1])",
    }
    (tmp_path / "class").mkdir()
    for name, move in bots.items():
        (tmp_path / f"class/{name}.py").write_text(f"def move(p): return {move}")
    keys = "agents=[class,random]", "entry=move", "game=kuhn", "games=3000", "hydra.run.dir=out"
    assert cli("league", *keys).code == 0
    with (tmp_path / "out/crosstable.csv").open() as file:
        cross = {row["agent"]: row for row in csv.DictReader(file)}
    for bot in ("bets", "faulty"):
        assert float(cross[bot]["random"]) == pytest.approx(float(cross[bot]["coin"]), abs=0.025)
    assert float(cross["bets"]["random"]) == pytest.approx(0.5 + 0.375 / 4)
    assert cross["faulty"]["bets"] == "0.5"  # With a jack it forfeits the 2 that it would lose.


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("prove game=kuhn", "prove does not work in Kuhn"),
        ("evaluate game=kuhn agent=mcts", "choose random or perfect"),
        ("evaluate game=kuhn simulations=5", "means nothing in Kuhn"),
        ("train game=kuhn learner=td", "hidden information; choose learner=cfr"),
        ("train game=pig game.target=5 model=policy_value_net", "learner=alphazero does not work"),
        ("train game=pig game.target=5 model=matchbox", "learner=beads does not work"),
        ("train game=pig game.target=5 learner=cfr", "agent=perfect solves it"),
        ("train game=kuhn learner=ppo learner.opponent=minimax", "does not work in Kuhn"),
        ("train game=hidden", "is no game"),
        ("serve game=kuhn port=0", "use play, in the terminal"),
        ("export game=kuhn", "only in a board game"),
        ("export game=kuhn agent=perfect path=a.html", "export does not work"),
    ],
)
def test_what_needs_a_board_game_refuses_in_one_line(refusal, command, words):
    assert words in refusal(*command.split())


def test_the_presets_for_a_users_game_are_not_taken_or_offered_as_games(refusal):
    assert "is no game" in refusal("evaluate", "game=hidden", "agent=random")
    assert "hidden" not in refusal("evaluate", "game=phantom_ttt", "agent=random")


def test_report_agrees_that_an_agent_is_optimal_where_perfect_play_also_loses():
    fair = {"audit/optimal": 1, "audit/nash_conv": 0, "audit/game_value": 0}
    assert established(fair | dict.fromkeys(EXPLOITABILITY, 0.5))["audit/optimal"] == 1


def test_a_part_that_does_not_fit_gets_only_learners_that_suit_the_game(refusal):
    line = refusal("train", "game=kuhn", "model=mlp")
    assert "mirror_descent" in line and "alphazero" not in line


def test_a_repeated_sweep_does_not_keep_the_figures_of_an_agent_that_has_changed(cli, tmp_path):
    (bot := tmp_path / "bot.py").write_text("move = lambda position: 0")
    command = [
        "evaluate",
        "-m",
        "game=kuhn",
        "agent=bot.py:move",
        "games=4",
        "hydra.sweep.dir=sweep",
    ]
    assert cli(*command).code == 0 and "Already finished" in cli(*command).out
    bot.write_text("move = lambda position: 1")
    assert "bot.py is newer" in cli(*command).err
