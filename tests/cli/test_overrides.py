"""Overrides as people, and Hydra users, type them."""

import shlex

import pytest

import smallwits
from tests.games.nim import Nim


@pytest.mark.parametrize("how", ["hydra.run.dir=~/run/0", "-m hydra.sweep.dir=~/run"])
def test_a_tilde_is_the_home_folder(cli, monkeypatch, tmp_path, how):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    out = cli("train", "games=1", *how.split()).out
    assert (tmp_path / "home/run/0/result.json").exists()
    assert (
        cli(
            "play", shlex.split(out.partition("Play it:")[2].splitlines()[0])[-1], typed="quit\n"
        ).code
        == 0
    )


def test_a_typed_path_starts_where_the_command_did_even_with_chdir(cli, tmp_path):
    cli("train", "games=1", "hydra.run.dir=run")
    assert cli("train", "resume=run", "games=2", "hydra.job.chdir=true").code == 0
    assert smallwits.load_agent(tmp_path / "run")
    assert cli("analyze", "agent=run", "hydra.job.chdir=true").code == 0


def test_a_list_of_folders_may_hold_any_names(cli):
    for seed, name in enumerate(["données", "run (1)", "a,b"]):
        cli("train", "games=1", f"seed={seed}", f"hydra.run.dir={name}")
    assert "all runs   3 " in cli("report", "runs=[données, run (1),'a,b']").out


@pytest.mark.parametrize("sweep", ["-m", "hydra.mode=MULTIRUN"])
def test_either_way_to_ask_for_a_sweep_splits_its_values(cli, sweep):
    boards = "position=[1,0,0,0,0,0,0,0,0],x.o......"
    assert cli("analyze", "agent=random,perfect", sweep, boards).out.count("to move") == 4


def test_overrides_may_stand_on_both_sides_of_a_flag(cli, tmp_path):
    (tmp_path / "mine").mkdir()
    assert "seed=3 games=1\n" in cli("train", "games=1", "--config-dir", "mine", "seed=3").out


def test_a_misspelled_option_stops_a_sweep_before_its_first_job(refusal, tmp_path):
    assert "encoding=sined" in refusal("train", "-m", "encoding=onehot,sined", "seed=0,1")
    assert not list(tmp_path.rglob("checkpoint.pt"))


def test_a_game_passed_as_an_override_gets_its_fix():
    with pytest.raises(ValueError, match=r"game=MyGame\(\)"):
        smallwits.train(Nim())


@pytest.mark.parametrize("command", ["train init_from=2025.10", "league agents=[2025.10,random]"])
def test_a_folder_that_looks_like_a_number_keeps_its_name(refusal, command):
    assert "2025.10" in refusal(*command.split())
