"""The manual's examples, run as written."""

import json
import re
from pathlib import Path

import pytest
import torch

import smallwits
from smallwits.training.run import Run
from tests.manual import follow, run_python, section

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
EXTENDING = DOCS / "extending.md"


@pytest.mark.slow
def test_the_tutorial(cli, tmp_path):
    text = (DOCS / "tutorial.md").read_text().replace("games=100000", "games=1000")
    rookie, champion, _, report, _, analysis = follow(cli, tmp_path, text, typed="quit\n")
    assert "It can be beaten" in rookie
    assert "It cannot be beaten, in either seat" in champion
    assert re.findall(r"^encoding.symmetry=(\w+) +4 ", report, re.M) == ["true", "false"]
    assert "O to move" in analysis
    names = run_python(text)
    assert smallwits.audit(names["agent"]).mistakes < smallwits.audit(names["rookie"]).mistakes


def test_the_python_page(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    names = run_python((DOCS / "python.md").read_text())
    assert names["steps"] == [0, 20_000]
    assert names["agent"].move("xx./oo./...") == 2


def test_the_readmes_shortest_audit(capsys):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    run_python(readme)
    verdict, *boards = capsys.readouterr().out.splitlines()
    assert f"print(result)  # {verdict}\n" in readme
    assert "X: " in boards[0]


@pytest.mark.slow
def test_auditing_your_own_agent(cli, tmp_path):
    text = (DOCS / "your_agent.md").read_text(encoding="utf-8")
    last_square = {"weight": torch.zeros(9, 9), "bias": torch.arange(9.0)}
    torch.save(last_square, tmp_path / "weights.pt")
    function, proof, module, zoo, mcts, connectx, program, _, _ = follow(cli, tmp_path, text)
    assert module.partition("Match")[0] == program.partition("Match")[0]
    assert all("It can be beaten" in verdict for verdict in (function, zoo, mcts, program))
    assert "Its answers vary" in mcts
    assert proof.startswith("Refuted")
    assert proof.partition("Saved")[0] in connectx
    names = run_python(text)
    assert names["move"] == smallwits.load_agent("small_run").move("xx./oo./...")
    assert names["observation"]["observation"].shape == (4, 4, 2)


@pytest.mark.slow
def test_the_league_page_prints_the_table_that_it_shows(cli, tmp_path):
    text = section(DOCS / "league.md", "An example in the CS50 style")
    (out,) = follow(cli, tmp_path, text)
    assert re.search(r"```text\n(.*?)```", text, re.S)[1] in out


def test_the_diagnosis_page_prints_what_it_shows(capsys):
    run_python(text := (DOCS / "diagnosis.md").read_text(encoding="utf-8"))
    assert f"```text\n{capsys.readouterr().out}```" in text


def test_a_game_from_outside_trains_is_audited_and_plays(cli, refusal, tmp_path):
    train, analyze, play = follow(cli, tmp_path, section(EXTENDING, "A game"), typed="0\n0\n0\n")
    result = json.loads((tmp_path / "nim_run/result.json").read_text())
    assert (result["audit/mistakes"], result["audit/losing_lines_x"]) == (0, 0)
    assert "O loses this game by force; as X it always wins" in train
    assert "trust=[nim]" in train
    assert re.search(r"^ +1 .* wins in 3 +<- its best move$", analyze, re.M)  # 6 stones: leave 4.
    assert play.endswith("The agent wins.\n")
    assert "trust=[nim]" in refusal("play", "agent=nim_run")
    assert "not a known position" in refusal(
        "analyze", "agent=nim_run", "trust=[nim]", "position=11"
    )
    smallwits.check_game(smallwits.load_agent("nim_run", trust=["nim"]).game)


@pytest.mark.slow
def test_a_game_over_batches(cli, refusal, tmp_path):
    train, analyze = follow(cli, tmp_path, section(EXTENDING, "A game over batches"))
    assert "O loses this game by force; as X it always wins" in train
    assert re.search(r"^ +2 .* wins in 3 +<- its best move$", analyze, re.M)
    assert "up to 10" in refusal("analyze", "agent=fast_run", "trust=[fast_nim]", "position=11")


@pytest.mark.slow
def test_the_page_on_dice_and_hidden_cards(cli, tmp_path):
    text = (DOCS / "chance.md").read_text(encoding="utf-8")
    *_, caller = follow(cli, tmp_path, text, typed="quit\n")
    assert re.search(r"```text\n(.*?)```", text, re.S)[1] in caller


@pytest.mark.slow
def test_the_page_on_the_phantom_games_and_pegging(cli, tmp_path, capsys):
    text = (DOCS / "large_games.md").read_text(encoding="utf-8")
    assert "holding 4 5 K" in follow(cli, tmp_path, text)[-1]
    run_python(text)
    assert "in 5,990,669 information states" in capsys.readouterr().out


def test_an_agent_from_outside_is_audited(cli, tmp_path):
    (evaluate,) = follow(cli, tmp_path, section(EXTENDING, "An agent"))
    assert "It can be beaten as X and as O" in evaluate


@pytest.mark.parametrize("heading", ["A model", "A loss, a target or a second head", "A learner"])
@pytest.mark.slow
def test_a_part_from_outside_learns_away_half_of_its_mistakes(cli, tmp_path, heading):
    follow(cli, tmp_path, section(EXTENDING, heading))
    mistakes = Run(next(tmp_path.rglob("result.json")).parent).history["audit/mistakes"].values
    assert mistakes[-1] < mistakes[0] / 2


def test_a_cribbage_policy_from_outside_beats_a_random_player(cli, tmp_path):
    assert "CONF +" in follow(cli, tmp_path, section(DOCS / "cribbage.md", "Your own policy"))[0]


def test_every_link_within_the_project_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *DOCS.glob("*.md"), *ROOT.glob("experiments/**/*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
