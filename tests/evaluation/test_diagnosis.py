"""The diagnosis, against a plain recursion over one position at a time."""

import csv
import json
from collections import Counter
from functools import cache
from itertools import pairwise

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import smallwits
from smallwits import make_game
from smallwits.evaluation import diagnosis
from smallwits.evaluation.table_audit import audit_positions
from smallwits.solvers.graph import state_graph
from smallwits.solvers.tables import table_of
from smallwits.training.run import Run
from tests.games.agents import Hashed
from tests.games.nim import Nim

WORDS = {1: "win", 0: "draw", -1: "loss"}
GAMES = {
    "tictactoe": lambda: make_game("tictactoe"),
    "misere": lambda: make_game("mnk", misere=True),
    "boxes": lambda: make_game("dots_and_boxes"),
    "nim": lambda: Nim(30),  # A position can arise at many move numbers.
}


class Choosy(Hashed):
    """Never makes its least likely moves, so that some positions are out of its reach."""

    def policy(self, state):
        policy = super().policy(state)
        policy = policy * (policy > 0.7 * policy.amax(1, keepdim=True))
        return policy / policy.sum(1, keepdim=True)


def plain_mistakes(agent):
    """{state: (move number, seat, cost, kind, reachable)}"""
    graph = state_graph(agent.game)
    policy, players = agent.policy(graph.states).tolist(), graph.players.long().tolist()
    outcomes, depths = graph.outcomes.long().tolist(), graph.depths.tolist()
    after = [
        {move: child for move, child in enumerate(children) if legal[move]}
        for children, legal in zip(graph.children.tolist(), graph.legal.tolist(), strict=True)
    ]

    @cache
    def value(node):
        values = [value(child) for child in after[node].values()]
        return (max if players[node] > 0 else min)(values) if values else outcomes[node]

    def wins_at_once(node, sign):
        return players[node] == sign and any(outcomes[c] == sign for c in after[node].values())

    @cache
    def visit(node, sign):
        reached.add((node, sign))
        for move, child in after[node].items():
            if players[node] != sign or policy[node][move]:
                visit(child, sign)

    reached, found = set(), {}
    visit(0, 1), visit(0, -1)
    for node, sign in enumerate(players):
        best = [
            child for move, child in after[node].items() if policy[node][move] == max(policy[node])
        ]
        if best and (left := min(sign * value(child) for child in best)) < sign * value(node):
            blocks = any(wins_at_once(child, -sign) for child in best)
            found[tuple(graph.states[node].tolist())] = (
                depths[node] + 1,
                "X" if sign > 0 else "O",
                f"{WORDS[sign * value(node)]} to {WORDS[left]}",
                "missed win"
                if wins_at_once(node, sign)
                else "missed block"
                if blocks
                else "deeper",
                (node, sign) in reached,
            )
    return found


@pytest.mark.parametrize("merged", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", GAMES)
def test_every_breakdown_equals_a_plain_recursions_and_sums_to_the_count(request, name, merged):
    expected = plain_mistakes(Choosy(GAMES[name]()))
    if merged:
        request.getfixturevalue("all_large")
    agent = Choosy(GAMES[name]())
    result = audit_positions(agent, table_of(agent.game))
    found = result.diagnosis

    assert found.counts == Counter(expected.values())
    for column, by in enumerate((found.by_move, found.by_seat, found.by_cost, found.by_kind)):
        assert +Counter(by) == Counter(row[column] for row in expected.values())
        assert sum(by.values()) == result.mistakes
    assert 0 < found.reachable == sum(row[-1] for row in expected.values())
    assert found.reachable < result.mistakes or name == "nim"
    listed = {
        tuple(it.state[0].tolist()): (it.move_number, it.seat, it.cost, it.kind, it.reachable)
        for it in found.costliest
    }
    assert listed == expected


def test_only_the_costliest_are_listed_and_all_are_counted(monkeypatch, game):
    every = audit_positions(Choosy(game), table_of(game)).diagnosis.costliest
    ranks = [(not it.reachable, diagnosis.COSTS.index(it.cost), it.move_number) for it in every]
    assert ranks == sorted(ranks)
    monkeypatch.setattr(diagnosis, "LISTED", 5)
    few = audit_positions(Choosy(game), table_of(game)).diagnosis
    assert [*map(str, few.costliest)] == [*map(str, every[:5])]
    assert few.mistakes == len(every)


def test_an_audit_of_its_own_play_or_of_its_games_finds_the_reachable_mistakes(game):
    def leftmost(position):
        return position.legal_moves[0]

    def only_in_a_game(position):
        return position.legal_moves[-1 if position.line is None else 0]

    whole = smallwits.audit(leftmost).diagnosis
    reachable = {category: n for category, n in whole.counts.items() if category.reachable}
    assert smallwits.audit(leftmost, whole=False).diagnosis.counts.keys() >= reachable.keys()
    by_games = smallwits.audit(only_in_a_game)
    assert not by_games.goes_by_position
    assert by_games.diagnosis.counts == reachable


def test_evaluate_saves_the_page_the_mistakes_and_the_losing_game(cli, tmp_path, game):
    (tmp_path / "<b>.py").write_text("def move(position): return position.legal_moves[0]")
    assert cli("evaluate", "agent='<b>.py:move'", "games=2", "hydra.run.dir=out").code == 0
    result = json.loads((tmp_path / "out/result.json").read_text())
    with (tmp_path / "out/mistakes.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == result["audit/mistakes"] == 1869
    for row in rows[::100]:
        moves = smallwits.analyze(smallwits.load_agent("random"), row["position"]).moves
        assert row["right_moves"].split() == sorted(str(it.move) for it in moves if it.optimal)
        assert int(row["move"]) == min(it.move for it in moves)
    state = game.initial(1, "cpu")
    for move in result["audit/line"]:
        state = game.step(state, torch.tensor([move]))
    assert game.outcome(state) != 0
    page = (tmp_path / "out/audit.html").read_text()
    assert "<h1>&lt;b&gt;.py:move</h1>" in page
    assert "A game that beats it" in page
    assert "<script" not in page and "src=" not in page and "href=" not in page


def test_a_set_of_solved_positions_has_a_diagnosis_that_claims_no_reach(cli, tmp_path):
    out = cli("evaluate", "game=connect4", "agent=random", "games=2", "hydra.run.dir=out").out
    with (tmp_path / "out/mistakes.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == round(900 * Run(tmp_path / "out").result["positions/alone"])
    assert {row["reachable"] for row in rows} == {""}
    assert "Where it goes wrong" in out and "steer" not in out


def test_a_run_logs_what_was_fixed_and_newly_wrong_across_a_resume(tmp_path):
    keys = "encoding=signed", "audit_every=1000", "snapshots=true"
    smallwits.train(*keys, "games=1000", folder=tmp_path, quiet=True)
    run = smallwits.train(f"resume={tmp_path}", "games=3000", quiet=True)
    agents = [smallwits.load_agent(f"{tmp_path}@{step}") for step in run.snapshot_steps()]
    wrong = [plain_mistakes(agent).keys() for agent in agents]
    pairs = [*pairwise(wrong)]
    assert run.history["audit/fixed"] == ([1000, 2000, 3000], [len(a - b) for a, b in pairs])
    assert run.history["audit/newly_wrong"].values == [len(b - a) for a, b in pairs]
    assert any(run.history["audit/newly_wrong"].values)
    by_move = run.load().trainer["evaluator"]["by_move"]
    assert [*map(sum, by_move)] == run.history["audit/mistakes"].values
    assert "audit/mistakes_by_move" in EventAccumulator(str(tmp_path)).Reload().Tags()["images"]


def test_the_value_error_is_against_the_solver_and_only_for_an_agent_with_values(
    short_run, graph, solution, cli, tmp_path
):
    going = ~graph.is_finished
    values = smallwits.load_agent(short_run).scores(graph.states[going]).amax(1)
    expected = (values - solution.move_values[going].amax(1)).square().mean().sqrt()
    assert Run(short_run).result["audit/value_error"] == pytest.approx(float(expected), rel=1e-5)
    cli("evaluate", "agent=perfect", "games=2", "hydra.run.dir=out")
    assert "audit/value_error" not in Run(tmp_path / "out").result
