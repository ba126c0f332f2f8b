"""ConnectX submissions with the slips and habits that real ones have."""

import tarfile

import pytest

import smallwits

HELPER_LAST = "def agent(observation, configuration): return 0\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import numpy\ndef act(o, c): return numpy.int64(3)", "Kaggle forfeits the game"),
        ("def act(o, c): return 3.0", "Kaggle forfeits the game"),
        (f"{HELPER_LAST}class Tree: pass", "last callable for the agent, here Tree"),
        (f"{HELPER_LAST}def wins(board): return False", "last callable for the agent, here wins"),
        ("open('/kaggle_simulations/agent/absent')", "exists only on Kaggle"),
        ("def act(o, c): open('/kaggle_simulations/agent/absent')", "exists only on Kaggle"),
    ],
)
def test_a_submission_that_cannot_play_is_told_why(refusal, tmp_path, source, words):
    (tmp_path / "main.py").write_text(source)
    assert words in refusal("analyze", "agent=kaggle:main.py", "game=connect4")


def test_an_archive_is_to_be_unpacked(refusal, tmp_path):
    tarfile.open(tmp_path / "submission.tar.gz", "w:gz").close()
    assert "unpack it" in refusal("prove", "agent=kaggle:submission.tar.gz")


@pytest.mark.parametrize(
    "copied", ["copy.deepcopy(o)", "copy.copy(o)", "pickle.loads(pickle.dumps(o))"]
)
def test_a_copy_of_the_observation_has_its_attributes(tmp_path, copied):
    source = f"import copy, pickle\ndef act(o, c): return {copied}.board.index(1) % c.columns"
    (tmp_path / "main.py").write_text(source)
    assert smallwits.as_agent(tmp_path / "main.py", interface="kaggle").move("5") == 5
