import json
import re

import numpy as np
import pytest

import smallwits
from smallwits.cribbage.play import terminal
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.rules.simulate import simulate_deals

SMALL = ["evaluator.games=100", "evaluator.probe_games=10"]
POLICIES = """
from smallwits import cribbage

class Lowest(cribbage.Policy):
    def keep(self, view):
        return view.hand[:4]

    def peg(self, view):
        return view.legal[0]

class Half(cribbage.Policy):
    pass

class Cheat(Lowest):
    def peg(self, view):
        return view.cut
"""


@pytest.mark.slow
def test_the_regressor_learns_what_a_hand_pegs(tmp_path):
    run = smallwits.train(
        "game=cribbage", "model=regressor", "data.rows=200000", *SMALL, folder=tmp_path
    )
    assert run.result["match/conf"] == run.result["match/net"] - 2 * run.result["match/stderr"]
    table = smallwits.load_agent(tmp_path).strategy.keep.pegging
    sides = strategies.heuristic()._replace(keep=strategies.random().keep), strategies.greedy()
    for dealer in (0, 1):
        fresh = simulate_deals(sides, np.full(20_000, dealer), seed=9)
        errors = fresh.pegging - table[dealer, fresh.rank_set]
        assert abs(errors.mean()) < 0.3
        assert errors.var() < 0.98 * fresh.pegging.var()  # Most of a deal is luck.


def test_the_published_recipe_has_13_inputs_and_three_layers_of_50(cli):
    out = cli("train", "experiment=published_cribbage", "data.rows=500", "epochs=1", *SMALL).out
    assert f"{13 * 50 + 2 * 50 * 50 + 50 + 151:,} weights, updated in batches of 70" in out
    assert "The same rules without the network" in out
    assert "Using the newest run" in cli("analyze", "game=cribbage", "hand=5h5d6sJcQcKd").out


def test_evaluate_writes_the_match(cli, tmp_path):
    out = cli("evaluate", "game=cribbage", "agent=greedy", "opponent=random", "games=1000").out
    result = json.loads(next(tmp_path.rglob("result.json")).read_text())
    assert f"NET {result['match/net']:+.4f}" in out
    assert result["match/win_rate"] > 0.9
    assert result["points/agent_pone_hand"] > result["points/opponent_pone_hand"] + 2


def test_analyze_ranks_the_throws_and_itemises_a_hand(cli):
    out = cli("analyze", "game=cribbage", "hand=5♥ 5d 6S Jc qc Kd", "dealer=true").out
    throws = re.findall(r"^(?:\w\w ){4} (\w\w \w\w) +([\d.]+).*% +(\S+)$", out, re.M)
    assert len(throws) == 15
    assert sorted(throws, key=lambda throw: -float(throw[2])) == throws
    assert max(throws, key=lambda throw: float(throw[1])) == throws[0]  # At 0 to 0, points decide.
    out = cli("analyze", "game=cribbage", "hand=5h5d5sJc", "cut=5c").out
    assert " ".join(out.split()).endswith("fifteens 16 pairs 12 runs 0 flush 0 nobs 1 total 29")


def test_analyze_ranks_the_cards_by_the_chance_of_winning(cli):
    asked = "hand=5h7d9sKc", "cut=2c", "dealer=true", "played=Td", "score=119", "opponent_score=118"
    out = cli("analyze", "game=cribbage", *asked).out
    assert re.findall(r"^(\w\w) +(\d+) +(\d+) +(\S+)%", out, re.M)[0] == ("5h", "15", "2", "100.0")
    assert (
        "a count of 0" in cli("analyze", "game=cribbage", "hand=5h7d9sKc", "cut=2c", "played=").out
    )


def test_the_review_finds_a_bad_throw(cli):
    first = cli("play", "game=cribbage", "seed=3", typed="review\n").out
    assert "finds no fault" in first
    hand = re.search(r"You hold ([^.]*)", first)[1]
    ranked = cli("analyze", "game=cribbage", f"hand={hand}").out
    best, *_, worst = re.findall(r"^(?:\w\w ){4} (\w\w \w\w)", ranked, re.M)
    out = cli("play", "game=cribbage", "seed=3", typed=f"{worst}\nreview\n").out
    assert re.search(rf"deal 1, 0 to 0, .* you threw {worst} .*; {best} was better", out)


def test_the_pegging_network_learns_the_searchs_choices(tmp_path):
    small = "data.deals=1500", "epochs=4", "learner.batch_size=32", "evaluator.games=300"
    run = smallwits.train("game=cribbage", "model=peg_net", *small, SMALL[1], folder=tmp_path)
    pegged = {who: run.result[f"points/{who}_pone_pegging"] for who in ("agent", "opponent")}
    assert pegged["agent"] > pegged["opponent"] + 0.4  # Between two Greedys they are equal.


def test_a_whole_game_by_the_hints_adds_up(cli, monkeypatch, capsys):
    printed = []

    def follow_the_hint(question):
        printed.append(capsys.readouterr().out)
        found = re.match(r"Hint: (?:throw|play) ([^.]*)", printed[-1])
        return found[1] if found else "hint" if len(printed) > 2 else "1h Kx"

    monkeypatch.setattr(terminal, "ask", follow_the_hint)
    last = cli("play", "game=cribbage", "seed=3").out
    out = "".join([*printed, last])
    assert out.count("Not that: '1h' is not a card") == 2
    totals = [
        sum(map(int, re.findall(rf"^  {who}.*?[Ss]cores? (\d+)", out, re.M)))
        for who in ("You", "The agent")
    ]
    assert re.search(rf"wins?, 121 to {min(totals)}\b", last) and max(totals) >= 121
    assert ("You win" in last) == (totals[0] >= 121)


def test_a_users_policy_plays_and_an_illegal_card_gets_one_line(cli, refusal, tmp_path):
    (tmp_path / "own_policies.py").write_text(POLICIES)
    assert "NET -" in cli("evaluate", "agent=own_policies:Lowest", "games=20").out
    assert "must be complete" in refusal("evaluate", "agent=own_policies:Half")
    assert (
        "itself throws Qc Kd"
        in cli("analyze", "agent=own_policies:Lowest", "hand=5h5d6sJcQcKd").out
    )
    line = refusal("evaluate", "agent=own_policies:Cheat", "games=20")
    assert re.match(r"error: Cheat.peg gave '(..)': \1 is not in the hand; choose from", line)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("analyze hand=5h5h6sJcQcKd", "5h is given twice"),
        ("analyze hand=5h5d6s", "the hand has 3 cards; give six"),
        ("analyze hand=5h5d6sJc", "or four and a cut="),
        ("analyze hand=5h5d6sJcQcXd", "'Xd' is not a card"),
        ("analyze hand=5h7d9sKc cut=2c played=5h", "it is the opponent's turn"),
        ("analyze hand=5h7d9sKc cut=2c played=Td", "Td is out of turn"),
        ("analyze hand=5h7d9sKc cut=2c played=Kc2c", "2c is given twice"),
        ("analyze hand=5h5d6sJcQcKd score=121", "less than 121"),
        ("analyze position=x........", "position means nothing in Cribbage"),
        ("evaluate agent=perfect", "name a run's folder, random, greedy"),
        ("evaluate agent=greedy games=2", "games=4 or more"),
    ],
)
def test_bad_input_gets_one_line(refusal, arguments, words):
    assert words in refusal(*arguments.split(), "game=cribbage")


def test_a_tic_tac_toe_run_is_no_cribbage_agent(refusal, short_run):
    for agents in ([f"agent={short_run}"], ["agent=greedy", f"opponent={short_run}"]):
        assert "plays TicTacToe, not Cribbage" in refusal("evaluate", "game=cribbage", *agents)


def test_analyze_reads_ranks_alone_and_says_so(cli, refusal):
    throws = cli("analyze", "game=cribbage", "hand=456J99").out
    assert "no flush" in throws
    assert len(re.findall(r"^(\w\w ){4}", throws, re.M)) == 15
    assert "total     28" in cli("analyze", "game=cribbage", "hand=5 5 5 J", "cut=5").out
    lead = "game=cribbage", "hand=579K", "cut=2", "dealer=true"
    assert "a count of 10" in cli("analyze", *lead, "played=10").out
    assert "either player's" in refusal("analyze", *lead, "played=9")


def test_an_itemised_hand_is_added_to_the_score(cli):
    out = cli("analyze", "game=cribbage", "hand=5h5d5sJc", "cut=5c", "score=92").out
    assert out.endswith("from 92 to 121 against 0, and wins the game.\n")
