"""Only a name that the user types can run code. A stored file or an HTTP request never can."""

import json
import shutil
import sys
from pathlib import Path

import onnx
import pytest
import torch
from fastapi.testclient import TestClient

import smallwits
from smallwits.web.app import create_app
from smallwits.web.catalogue import Catalogue

EXPORTED = Path(__file__).parents[1] / "fixtures/onnx_1/agent.onnx"
BOARD = {"game": "tictactoe"}
NAMES = ["marker.py:f", "marker:f", "kaggle:marker.py", "pettingzoo:marker:f", "exec:touch ran"]


@pytest.fixture(autouse=True)
def nothing_runs(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "marker.py").write_text("open('ran', 'w').close()\ndef f(position): return 0")
    yield
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_the_marker_is_left_when_a_name_is_typed(cli, tmp_path, name):
    cli("analyze", f"agent={name}")
    sys.modules.pop("marker", None)
    (tmp_path / "ran").unlink()


@pytest.mark.parametrize("name", NAMES)
def test_load_agent_runs_no_code_without_trust(name):
    with pytest.raises(ValueError, match="if you trust it"):
        smallwits.load_agent(name)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_the_newest_run_is_a_run_whatever_its_folder_is_called(cli, short_run, tmp_path, name):
    shutil.copytree(short_run, tmp_path / "outputs" / name)
    assert cli("analyze").code == 0


@pytest.mark.parametrize(
    "part",
    [
        {"_target_": "marker.f"},
        {
            "_target_": "smallwits.outside.program.Program",
            "command": "touch ran",
            "move_seconds": 1,
        },
        {"_target_": "smallwits.as_agent", "agent": "exec:touch ran"},
        {"_target_": "smallwits.outside.code.find", "source": "marker", "name": "f"},
        {"_target_": "smallwits.outside.program.Popen", "args": ["touch", "ran"]},
    ],
)
@pytest.mark.parametrize("group", ["game", "model", "learner", "evaluator"])
def test_a_run_cannot_name_an_adapter(refusal, short_run, tmp_path, group, part):
    path = shutil.copytree(short_run, tmp_path / "run") / "checkpoint.pt"
    stored = torch.load(path, weights_only=True)
    stored["recipe"][group] = part
    torch.save(stored, path)
    assert part["_target_"].split(".")[-2] in refusal("train", "resume=run", "games=2500")


def test_an_onnx_file_cannot_import_its_game(refusal):
    model = onnx.load(EXPORTED)
    onnx.helper.set_model_props(model, {"smallwits.game": json.dumps({"_target_": "marker.f"})})
    onnx.save(model, "agent.onnx")
    assert "trust=[marker]" in refusal("evaluate", "agent=agent.onnx")


def test_no_request_can_name_code_even_if_a_run_is_called_so(short_run, tmp_path):
    app = create_app(Catalogue(tmp_path, ["marker"]), "127.0.0.1")
    with TestClient(app, base_url="http://localhost:8000") as client:
        for name in NAMES:
            for agent in (name, f"built-in:{name}", f"run:{name}", f"untrained:{name}"):
                for route, game in (("board/position", BOARD), ("cribbage/games", {})):
                    reply = client.post(f"/api/{route}", json=game | {"agent": agent})
                    assert reply.status_code == 400
            shutil.copytree(short_run, tmp_path / name)
            assert client.post(
                "/api/board/position", json=BOARD | {"agent": f"run:{name}"}
            ).is_success
