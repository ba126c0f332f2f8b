"""Each of the README's findings is in a committed result file, and keeps its caveat."""

import csv
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
FINDINGS = re.sub(r"\s+", " ", README.partition("## Findings")[2].partition("\n## ")[0])
FINDINGS = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", FINDINGS)


def study(name, **setting):
    """By tag, the means of that one setting; and under `runs`, its number of seeds."""
    with (ROOT / "experiments" / name / "table.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if setting.items() <= row.items()]
    means = {row["figure"]: float(row["mean"] or "nan") for row in rows}
    assert len(means) == len(rows) > 0
    return means | {"runs": int(rows[0]["runs"])}


def seeds(result, share):
    return f"{share * result['runs']:.0f} of {result['runs']} seeds"


def in_seeds(result):
    return "in one seed" if result["runs"] == 1 else f"in {result['runs']} seeds"


def ratio(what):
    rows = (ROOT / "benchmarks/results.md").read_text().splitlines()
    (row,) = (row for row in rows if row.startswith(f"| {what} |"))
    return row.split("|")[-2].strip()


def value_network():
    published = study("1_encoding", experiment="published_value_net", encoding="onehot")
    ours = study("1_encoding", experiment="null", encoding="onehot")
    yield (
        f"beatable in {seeds(published, 1 - published['audit/unbeatable'])}, with"
        f" {published['audit/mistakes']:.0f} mistakes, though most seeds are unbeatable for a while"
    )
    yield f"no mistake in {seeds(ours, ours['audit/perfect'])}, given a new target"


def matchboxes():
    usual = {"learner.tie": "0", "learner.boost": "0", "learner.clear_others": "false"}
    published = study("4_matchboxes/variants", **usual, **{"model.beads": "10"})
    ours = study("4_matchboxes/variants", experiment="matchbox_best")
    assert ours["audit/exploitability_x"] == ours["audit/exploitability_o"] == 0
    yield f"its X in {published['audit/exploitability_x']:.0%} of games, since it draws a bead"
    yield (
        f"Unbeatable in {seeds(ours, ours['audit/unbeatable'])}, whichever bead it draws, by"
        f" training against a random player; it still makes {ours['audit/mistakes']:.0f}"
        " mistakes"
    )


def classifier():
    table, published = "5_classifier/classifiers", {"experiment": "published_classifier"}
    leaky = study(table, **published, model="mlp_1000", folds_by="rows")
    fair = study(table, **published, folds_by="symmetry")
    ours = study("13_unseen_boards", experiment="classifier_best")
    yield (
        f"{leaky['cv/exact_match']:.0%} of rows right in cross-validation, but most test rows are"
        f" also trained on; without that leak, {fair['cv/exact_match']:.0%} {in_seeds(fair)}"
    )
    yield (
        f"{ours['cv/exact_match']:.0%} on boards never seen in any orientation, with no search,"
        " but with a network that is given the winning lines and with other data"
    )


def cribbage():
    published, ours = study("6_cribbage", epochs="100"), study("6_cribbage", experiment="null")
    expert = study("7_expert/round_robin", agent="expert", opponent="greedy")
    yield (
        f"its unpublished ones, the network adds {published['network/gain']:.2f} match points a"
        f" game {in_seeds(published)}"
    )
    yield (
        f"Wins {ours['match/net']:.3f} a game from the Greedy baseline, of which the network adds"
        f" {ours['network/gain']:.3f}; the published 0.317 had other rules, and is not comparable"
    )
    yield f"expert wins {expert['match/net']:.3f} match points a game from Greedy, and was never"


def connect_four():
    hardest = study("8_alphazero", positions="../shared/data/connect4/moves/Test_L1_R3")
    yield (
        f"errs in {hardest['positions/search_600']:.1%} of the hardest published test positions,"
        " though that is one seed, with hand-built features and 600 simulations"
    )
    with (ROOT / "experiments/11_every_defence/exceptions.csv").open() as file:
        rows = list(csv.DictReader(file))
    left = sum(int(row["exceptions"]) for row in rows if row["round"] == rows[-1]["round"])
    yield f"{left:,} stored exceptions; the solver taught it, and the proof covers only the games"


def hidden_information():
    folder = ROOT / "experiments/14_hidden_information"
    edge = re.search(r"solution \|.*\| \+(\S+) \|", (folder / "peggers.md").read_text())[1]
    yield f"gains {float(edge):.3f} points a deal, with random hands and no throw, cut or score"
    leduc, phantom = re.findall(r"descent` \| (\S+)", (folder / "learners.md").read_text())
    yield (
        f"by {leduc} in Leduc and {phantom} in phantom tic-tac-toe, from sampled games alone,"
        " though it takes tens of millions"
    )


def speed():
    times = ratio("Published value recipe, 1 at once")
    yield f"{times} times as fast as a plain PyTorch loop, with an update after every game; that"
    whole = ratio("Solving and auditing Connect Four 4x4")
    yield f"4x4 is {whole} times as fast as OpenSpiel's best response, which works for far more"


SOURCES = value_network, matchboxes, classifier, cribbage, connect_four, hidden_information, speed


@pytest.mark.parametrize("source", SOURCES)
def test_a_finding_is_its_result_with_its_caveat(source):
    for claim in source():
        assert claim in FINDINGS


def test_no_other_figure_is_among_the_findings():
    rest = FINDINGS
    for claim in (claim for source in SOURCES for claim in source()):
        rest = rest.replace(claim, "")
    assert re.findall(r".{0,20}\d.{0,20}", rest) == []
