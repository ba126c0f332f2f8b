import re
import shutil
import signal
import socket
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

from smallwits.core import errors
from smallwits.cribbage.play import routes as cribbage_routes
from smallwits.cribbage.rules.cards import card_name, names
from smallwits.web.app import create_app
from smallwits.web.catalogue import Catalogue
from tests.runs import stored, wait_for
from tests.web.server import MATCHBOXES


@pytest.fixture
def client(short_run, tmp_path):
    shutil.copytree(short_run, tmp_path / "served/inside")
    shutil.copytree(short_run, tmp_path / "outside")
    (tmp_path / "served/link").symlink_to(tmp_path / "outside")
    app = create_app(Catalogue(tmp_path / "served", []), "127.0.0.1")
    with TestClient(app, base_url="http://localhost:8000") as client:
        yield client


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert client.get("/", headers={"Origin": "http://localhost:8000"}).status_code == 200
    assert client.get("/", headers=headers).status_code == 403
    assert client.post("/api/training/start", json=MATCHBOXES, headers=headers).status_code == 403


def test_only_runs_under_the_served_folder_can_be_named(client, tmp_path):
    assert [
        a["name"] for a in client.get("/api/agents").json()["tictactoe"] if a["kind"] == "run"
    ] == ["inside"]
    assert client.post("/api/board/position", json={"agent": "run:inside"}).status_code == 200
    elsewhere = ["../outside", str(tmp_path / "outside"), str(tmp_path / "served/inside"), "link"]
    for name in (*elsewhere, "inside/../inside", "", "\0", "x" * 900):
        assert client.post("/api/board/position", json={"agent": f"run:{name}"}).status_code == 400
        for route in ("status", "stop"):
            assert client.post(f"/api/training/{route}", json={"run": name}).status_code == 400


@pytest.mark.parametrize(
    ("route", "body", "words"),
    [
        ("training/start", MATCHBOXES | {"games": 10**7}, "games: "),
        ("training/start", MATCHBOXES | {"beads": "3 hydra.run.dir=x"}, "beads: "),
        ("training/start", MATCHBOXES | {"hydra.run.dir": "x"}, "not permitted"),
        ("training/start", {"model": "mlp_1000"}, "matchbox"),
        ("training/more", {"run": ".", "games": 5}, "no checkpoint.pt"),
        ("board/position", {"agent": "built-in:random", "moves": [4, 4]}, "4 cannot be played"),
        ("board/position", {"agent": "built-in:random", "moves": [-1]}, "-1 cannot be played"),
        (
            "board/position",
            {"agent": "built-in:random", "moves": [0, 3, 1, 4, 2, 5]},
            "5 cannot be played",
        ),
        ("board/position", {"agent": "built-in:os:getcwd"}, "there is no tictactoe agent"),
        ("board/position", {"agent": "x" * 5000}, "at most 4096 bytes"),
        ("cribbage/games", {"agent": "run:inside"}, "inside plays TicTacToe"),
        ("cribbage/games/nothing", {"cards": []}, "start a new one"),
        ("cribbage/throws", {"hand": ["5h"] * 6, "dealer": True}, "5h is given twice"),
    ],
)
def test_a_bad_request_gets_a_4xx_with_a_reason(client, tmp_path, route, body, words):
    response = client.post(f"/api/{route}", json=body)
    assert 400 <= response.status_code < 500
    assert words in response.json()["detail"]
    assert str(tmp_path) not in response.text


def test_hidden_cards_never_reach_the_page_before_the_show(client, monkeypatch):
    games = []

    class Watched(cribbage_routes.WebGame):
        def __init__(self, agent):
            super().__init__(agent)
            games.append(self)

    monkeypatch.setattr(cribbage_routes, "WebGame", Watched)
    state = client.post("/api/cribbage/games", json={}).json()
    route, table, agent = (
        f"/api/cribbage/games/{state['id']}",
        games[0].session.state,
        1 - games[0].seat,
    )
    while state["phase"] != "over":
        if state["phase"] != "show":
            hidden = set(names(table.hand[agent] | table.thrown[agent]))
            hidden |= {card_name(table.cut)} if state["phase"] == "throw" else set()
            sent = str(state | {"id": ""}) + client.get(f"{route}/hint").text
            assert set(state["hand"]) <= set(re.findall(r"\w+", sent))
            assert not hidden & set(re.findall(r"\w+", sent))
        cards = state["legal"][: 2 if state["phase"] == "throw" else 1]
        state = client.post(route, json={"cards": cards}).json()
    assert max(state["score"], state["agent_score"]) >= 121


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds processes through /proc")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_jobs_are_capped_and_stopping_the_server_saves_and_ends_them(server, stop):
    with httpx.Client(base_url=f"{server.url}/api/training", trust_env=False, timeout=60) as http:
        runs = [http.post("start", json=MATCHBOXES).json()["run"] for _ in range(2)]
        assert http.post("start", json=MATCHBOXES).status_code == 429
        for run in runs:
            wait_for(lambda run=run: http.post("status", json={"run": run}).json()["games"])
        assert http.post("more", json={"run": runs[0], "games": 5}).status_code == 409
    jobs = server.children()
    server.process.send_signal(stop)
    assert "Traceback" not in server.process.communicate(timeout=60)[1]
    assert len(jobs) == 2
    assert not any(Path(f"/proc/{pid}").exists() for pid in jobs)
    for run in runs:
        assert "Stopped and saved" in (server.runs / run / "train.log").read_text()
        assert sum(stored(server.runs / run)["learner"]["tally"].values()) > 0


def test_a_port_in_use_or_a_missing_extra_gets_one_line(refusal, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in refusal("serve", f"port={taken.getsockname()[1]}")
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    assert "pip install '.[web]'" in refusal("serve")
