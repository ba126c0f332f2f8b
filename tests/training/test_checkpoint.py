import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import torch

import smallwits
from tests.runs import stored

FIXTURE_ROOT = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def run(short_run, tmp_path):
    return shutil.copytree(short_run, tmp_path / "run")


def edit(run, change):
    contents = stored(run)
    change(contents)
    torch.save(contents, run / "checkpoint.pt")


def test_a_damaged_state_to_go_back_to_gets_one_line(refusal, tmp_path):
    run = shutil.copytree(FIXTURE_ROOT / "format_3/q_learning", tmp_path / "run")
    edit(run, lambda contents: contents["learner"]["before_provisional"].pop("values"))
    assert "damaged" in refusal("train", "resume=run", "games=45")


@pytest.mark.slow
def test_a_new_process_with_another_seed_loads_the_same_outputs(short_run, game):
    script = (
        "import sys, torch, smallwits; torch.manual_seed(99)\n"
        "agent = smallwits.load_agent(sys.argv[1])\n"
        "print(agent.scores(agent.game.initial(1, 'cpu')).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, short_run], text=True)
    agent = smallwits.load_agent(short_run)
    assert json.loads(printed) == agent.scores(game.initial(1, "cpu")).tolist()
    torch.testing.assert_close(agent.network.state_dict(), stored(short_run)["learner"]["network"])


def flip_a_weight(data, run):
    weights = stored(run)["learner"]["network"]["0.weight"].numpy().tobytes()
    return data.replace(weights, bytes(len(weights)))


@pytest.mark.parametrize(
    "damage",
    [
        lambda d, _: d[: len(d) // 2],
        lambda d, _: d[:-1],
        lambda *_: b"",
        lambda *_: b"text",
        flip_a_weight,
    ],
)
def test_a_damaged_checkpoint_gets_one_line(refusal, run, damage):
    path = run / "checkpoint.pt"
    path.write_bytes(damage(path.read_bytes(), run))
    assert "damaged" in refusal("analyze", "agent=run")
    assert "damaged" in refusal("train", "resume=run")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda c: c.update(format_version=99), "upgrade smallwits"),
        (lambda c: c.clear(), "not a smallwits checkpoint"),
        (lambda c: c["learner"]["network"].pop("0.bias"), "damaged"),
        (lambda c: c["recipe"]["model"].update(hidden=[10**6, 10**6]), "over 20,000,000 weights"),
    ],
)
def test_a_checkpoint_with_other_contents_gets_one_line(refusal, run, change, words):
    edit(run, change)
    assert words in refusal("play", "agent=run")


def test_a_pickled_call_is_never_made(refusal, run, tmp_path):
    class Call:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    edit(run, lambda contents: contents.update(extra=Call()))
    assert "not a smallwits checkpoint" in refusal("analyze", "agent=run")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("stranger.Net", "trust=[stranger]"),
        ("smallwits.training.run.subprocess.Popen", "cannot load"),
        ("smallwits.training.run.Path", "is not a kind of model"),
        ("${oc.env:HOME}", "not part of smallwits"),
    ],
)
def test_a_stored_config_cannot_name_foreign_code(refusal, run, tmp_path, target, words):
    (tmp_path / "stranger.py").write_text("open('ran', 'w')")
    edit(run, lambda contents: contents["recipe"]["model"].update(_target_=target))
    assert words in refusal("analyze", "agent=run")
    assert words in refusal("train", "resume=run")
    assert not (tmp_path / "ran").exists()


def test_loading_an_agent_leaves_the_callers_random_stream_alone(short_run):
    before = torch.get_rng_state()
    smallwits.load_agent(short_run)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_deflated_checkpoint_that_does_not_inflate_is_called_damaged(refusal, run):
    with zipfile.ZipFile(run / "checkpoint.pt", "w", zipfile.ZIP_DEFLATED) as deflated:
        deflated.writestr("a", bytes(100))
    with (run / "checkpoint.pt").open("r+b") as file:
        file.seek(31)  # The first byte of the data, which names the kind of block.
        file.write(b"\xff")
    assert "damaged" in refusal("analyze", f"agent={run}")
