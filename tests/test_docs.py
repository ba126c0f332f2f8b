"""The manual's examples, run as written."""

import json
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = "\n".join((ROOT / "docs" / name).read_text() for name in ("extending.md", "cribbage.md"))


def follow(cli, folder, heading, typed=""):
    section = PAGES.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    for name, text in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)```", section, re.M | re.S):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    commands = re.findall(r"^smallwits (.*)", section, re.M)
    outcomes = [cli(*shlex.split(command), typed=typed) for command in commands]
    assert all(outcome.code == 0 for outcome in outcomes), outcomes
    return [outcome.out for outcome in outcomes]


def test_a_game_from_outside_trains_is_audited_and_plays(cli, refusal, tmp_path):
    train, analyze, play = follow(cli, tmp_path, "A game", typed="0\n0\n0\n")
    result = json.loads((tmp_path / "nim_run/result.json").read_text())
    assert (result["audit/mistakes"], result["audit/losing_lines_x"]) == (0, 0)
    assert "trust=[nim]" in train
    assert re.search(r"^ +1 .* win +<- its best move$", analyze, re.M)  # 6 stones: leave 4.
    assert play.endswith("The agent wins.\n")
    assert "trust=[nim]" in refusal("play", "agent=nim_run")
    assert "up to 10" in refusal("analyze", "agent=nim_run", "trust=[nim]", "position=11")


@pytest.mark.parametrize("heading", ["A model", "A learner"])
def test_a_part_from_outside_learns_to_beat_a_random_player(cli, tmp_path, heading):
    follow(cli, tmp_path, heading)
    result = json.loads(next(tmp_path.rglob("result.json")).read_text())
    assert result["versus_random/win_x"] > 737 / 1260  # What a random X wins.


def test_a_cribbage_policy_from_outside_beats_a_random_player(cli, tmp_path):
    assert "CONF +" in follow(cli, tmp_path, "Your own policy")[0]


def test_every_link_within_the_project_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("experiments/**/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
