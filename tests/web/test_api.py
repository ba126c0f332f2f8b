import gc
import re
import shutil
import signal
import socket
import subprocess
import sys
import weakref
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient
from pydantic import TypeAdapter

import smallwits
from smallwits.config.game_part import part_of
from smallwits.core import errors
from smallwits.cribbage.play import routes as cribbage_routes
from smallwits.cribbage.rules.cards import card_name, names
from smallwits.training.job import learner_for
from smallwits.training.run import Run
from smallwits.training.writer import locked
from smallwits.web.app import create_app
from smallwits.web.catalogue import Catalogue, NamedAgent, id_of
from smallwits.web.forms import AnyForm
from smallwits.web.processes import TrainingProcess
from smallwits.web.status import status_of
from tests.games.nim import Nim
from tests.runs import stored, wait_for
from tests.web.server import MATCHBOXES

RANDOM = {"game": "tictactoe", "agent": "built-in:random"}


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
    def status_against(run):
        return client.post("/api/board/position", json=RANDOM | {"agent": f"run:{run}"}).status_code

    agents = client.get("/api/agents", params={"game": "tictactoe"}).json()
    assert [agent["id"] for agent in agents if agent["id"].startswith("run:")] == ["run:inside"]
    assert status_against("inside") == 200
    elsewhere = ["../outside", str(tmp_path / "outside"), str(tmp_path / "served/inside"), "link"]
    for name in (*elsewhere, "inside/../inside", "", "\0", "x" * 900):
        assert status_against(name) == 400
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
        ("board/position", RANDOM | {"moves": [4, 4]}, "4 cannot be played"),
        ("board/position", RANDOM | {"moves": [-1]}, "-1 cannot be played"),
        (
            "board/position",
            RANDOM | {"moves": [0, 3, 1, 4, 2, 5]},
            "5 cannot be played",
        ),
        ("board/position", RANDOM | {"agent": "built-in:os:getcwd"}, "there is no tictactoe agent"),
        ("board/position", RANDOM | {"agent": "x" * 5000}, "at most 4096 bytes"),
        ("board/position", RANDOM | {"agent": "named:"}, "there is no tictactoe agent"),
        ("board/position", RANDOM | {"game": "hex size=19"}, "game: "),
        ("board/position", RANDOM | {"game": "cribbage"}, "game: "),
        ("training/start", MATCHBOXES | {"game": "connect4"}, "cannot be trained here"),
        ("training/start", MATCHBOXES | {"game": "hex _target_=a.B"}, "cannot be trained here"),
        ("cribbage/games", {"agent": "run:inside"}, "inside plays TicTacToe"),
        ("cribbage/games/nothing", {"cards": [], "turn": 1}, "start a new one"),
        ("cribbage/throws", {"hand": "5h " * 6, "dealer": True}, "5h is given twice"),
    ],
)
def test_a_bad_request_gets_a_4xx_with_a_reason(client, tmp_path, route, body, words):
    response = client.post(f"/api/{route}", json=body)
    assert 400 <= response.status_code < 500
    assert words in response.json()["detail"]
    assert str(tmp_path) not in response.text


@pytest.mark.slow
def test_hidden_cards_never_reach_the_page_before_the_show(client, monkeypatch):
    games = []

    class Watched(cribbage_routes.WebGame):
        def __init__(self, *opponent):
            super().__init__(*opponent)
            games.append(self)

    monkeypatch.setattr(cribbage_routes, "WebGame", Watched)
    state = client.post("/api/cribbage/games", json={"agent": "built-in:expert"}).json()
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
        state = client.post(route, json={"cards": cards, "turn": state["turn"]}).json()
    assert max(state["score"], state["agent_score"]) == 121


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds processes through /proc")
@pytest.mark.parametrize(("stop", "count"), [(signal.SIGTERM, 2), (signal.SIGINT, 1)])
@pytest.mark.slow
def test_jobs_are_capped_and_stopping_the_server_saves_and_ends_them(server, stop, count):
    with httpx.Client(base_url=f"{server.url}/api/training", trust_env=False, timeout=60) as http:
        runs = [http.post("start", json=MATCHBOXES).json() for _ in range(count)]
        assert count < 2 or http.post("start", json=MATCHBOXES).status_code == 429
        for run in runs:
            wait_for(lambda run=run: http.post("status", json={"run": run}).json()["games"])
        assert http.post("more", json={"run": runs[0], "games": 5}).status_code == 409
    jobs = server.children()
    server.process.send_signal(stop)
    assert "Traceback" not in server.process.communicate(timeout=60)[1]
    assert len(jobs) == count
    assert not any(Path(f"/proc/{pid}").exists() for pid in jobs)
    for run in runs:
        assert "Stopped and saved" in (server.runs / run / "train.log").read_text()
        assert sum(stored(server.runs / run)["learner"]["tally"].values()) > 0


def test_a_port_in_use_or_a_missing_extra_gets_one_line(refusal, monkeypatch):
    assert "is a file" in refusal("serve", "port=0", f"runs={__file__}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in refusal("serve", f"port={taken.getsockname()[1]}")
    monkeypatch.setattr(errors, "find_spec", lambda _: None)
    assert "pip install '.[web]'" in refusal("serve")


def test_a_run_that_another_process_holds_is_training_and_is_left_alone(client, tmp_path):
    def status():
        return client.post("/api/training/status", json={"run": "inside"}).json()

    with locked(tmp_path / "served/inside"):
        assert (status()["state"], status()["elsewhere"]) == ("running", True)
        for route, body in (("stop", {}), ("more", {"games": 5})):
            refused = client.post(f"/api/training/{route}", json={"run": "inside"} | body)
            assert "another process" in refused.json()["detail"]
    assert status()["state"] == "finished"


def test_a_run_that_was_resumed_elsewhere_shows_its_new_budget(short_run, tmp_path):
    run = shutil.copytree(short_run, tmp_path / "run")
    job = TrainingProcess(run, 2000, subprocess.Popen([sys.executable, "-c", ""]))
    wait_for(lambda: job.last_saved)
    smallwits.train(f"resume={run}", "games=2500")
    assert [status_of(run, job)[key] for key in ("games", "budget")] == [2500, 2500]


@pytest.mark.slow
def test_a_run_that_finished_early_shows_as_whole_in_its_own_unit(client, tmp_path):
    for name, unit in {"refutation": "games", "correction": "epochs"}.items():
        often = "walk_every" if unit == "games" else "games_per_epoch"
        keys = "game=hexapawn", f"learner={name}", f"learner.{often}=200"
        done = smallwits.train(*keys, folder=tmp_path / "served" / name).result[f"train/{unit}"]
        status = client.post("/api/training/status", json={"run": name}).json()
        assert [status[key] for key in ("unit", "games", "budget")] == [unit, done, done]
        assert status["verdict"] == "As O it always wins."
        assert client.post("/api/training/more", json={"run": name, "games": 5}).is_client_error


@pytest.mark.parametrize(
    ("moves", "reason"),
    [([19, 4, 25], "O has no move left."), ([19, 3, 22, 10], "O reached the far row.")],
)
def test_a_win_at_hexapawn_has_its_reason(client, moves, reason):
    view = client.post("/api/board/position", json=RANDOM | {"game": "hexapawn", "moves": moves})
    assert view.json()["ending"]["reason"] == reason


def test_a_verdict_on_earlier_weights_says_so_and_a_run_of_poker_is_not_listed(client, tmp_path):
    run = Run(tmp_path / "served/inside")
    saved = run.load()
    run.checkpoint_path.write_bytes(
        replace(saved, trainer=saved.trainer | {"window_units": 7}).to_bytes()
    )
    status = client.post("/api/training/status", json={"run": "inside"}).json()
    assert (status["games"], status["verdict"]) == (2007, "It can be beaten (at 2,000 games).")
    shutil.copytree(Path(__file__).parents[1] / "fixtures/format_3/cfr", tmp_path / "served/poker")
    assert [*client.get("/api/training/runs").json()] == ["inside"]


def test_only_the_latest_version_of_a_run_is_kept(short_run, tmp_path):
    run, catalogue = shutil.copytree(short_run, tmp_path / "run"), Catalogue(tmp_path, [])
    first = weakref.ref(catalogue.agent("run:run", "tictactoe"))
    assert catalogue.agent("run:run", "tictactoe") is first()
    smallwits.train(f"resume={run}", "games=2001")
    catalogue.agent("run:run", "tictactoe")
    gc.collect()
    assert first() is None


def test_a_run_of_a_users_game_or_with_only_its_checkpoint_is_listed(client, tmp_path, short_run):
    smallwits.train("games=10", game=Nim(7), folder=tmp_path / "served/nim")
    (tmp_path / "served/bare").mkdir()
    shutil.copy(short_run / "checkpoint.pt", tmp_path / "served/bare")
    assert client.get("/api/training/runs").json().keys() == {"inside", "nim", "bare"}
    bare = client.post("/api/training/status", json={"run": "bare"}).json()
    assert (bare["state"], bare["games"]) == ("finished", 2000)
    *_, nim = client.get("/api/games").json()["titles"]
    refused = client.get("/api/agents", params={"game": nim})
    assert "add trust=[tests.games.nim]" in refused.json()["detail"]


@pytest.mark.slow
def test_every_game_offered_has_a_default_opponent_that_moves(client):
    for game in client.get("/api/games").json()["titles"]:
        agents = client.get("/api/agents", params={"game": game}).json()
        (default,) = (agent["id"] for agent in agents if agent["is_default"])
        body = {
            "game": game,
            "agent": default,
            "agent_seat": "X",
            "thoughts": False,
            "simulations": 0,
        }
        view = client.post("/api/board/position", json=body).json()
        assert view["frames"][0] != view["frames"][1]
        assert set(map(str, view["legal"])) <= view["layout"]["presses"][view["to_move"]].keys()


@pytest.mark.slow
def test_every_recipe_offered_builds_with_its_own_values(client):
    games = client.get("/api/training/games").json()
    assert sorted(games.values()) == [
        *("Connect Four 4x4", "Dots and boxes 2x2", "Hex 3x3", "Hexapawn"),
        *("Misère tic-tac-toe", "Tic-tac-toe"),
    ]
    for game in ("mnk misere=true", "connect4 columns=4 rows=4"):
        for form in client.get("/api/training/recipes", params={"game": game}).json():
            values = {name: field["value"] for name, field in form["fields"].items()}
            recipe = TypeAdapter(AnyForm).validate_python(
                values | {"game": game, "model": form["model"]}
            )
            assert id_of(part_of(learner_for(*recipe.overrides()).agent().game)) == game


def test_the_game_that_beats_the_shipped_connect_four_network_does(client):
    opponent = {"game": "connect4", "agent": "built-in:connect4_pretrained", "simulations": 0}
    body = opponent | {"agent_seat": "O", "best_move": True}
    found = client.post("/api/board/weakness", json=body).json()
    assert found["agent_seat"] == "O"
    for made in range(1, len(found["moves"]) + 1, 2):
        body = opponent | {"moves": found["moves"][:made], "agent_seat": "O", "thoughts": False}
        view = client.post("/api/board/position", json=body).json()
        assert view["moves"] == found["moves"][: made + 1]
    assert view["ending"]["winner"] == "X"


@pytest.mark.slow
def test_a_turn_of_cribbage_that_is_sent_twice_is_taken_once(client):
    game = client.post("/api/cribbage/games", json={"agent": "built-in:random"}).json()
    route, turn = (
        f"/api/cribbage/games/{game['id']}",
        {"cards": game["hand"][:2], "turn": game["turn"]},
    )
    assert client.post(route, json=turn).json() == client.post(route, json=turn).json() != game


@pytest.mark.slow
def test_a_cribbage_agents_fault_ends_the_game_and_shows_none_of_its_cards(tmp_path):
    class Faulty(smallwits.cribbage.Policy):
        def keep(self, view):
            return view.hand[:4]

        def peg(self, view):
            return None

    catalogue = Catalogue(tmp_path, [], Faulty.game, NamedAgent("faulty", Faulty()))
    with TestClient(create_app(catalogue, "127.0.0.1"), base_url="http://localhost") as client:
        reply = client.post("/api/cribbage/games", json={"agent": "named:"})
        route = f"/api/cribbage/games/{reply.json()['id']}"
        while reply.is_success:
            game = reply.json()
            cards = game["legal"][: 2 if game["phase"] == "throw" else 1]
            reply = client.post(route, json={"cards": cards, "turn": game["turn"]})
        assert "Faulty.peg gave None" in reply.text
        assert client.get(route).status_code == 404


@pytest.mark.slow
def test_training_more_finds_a_runs_files_and_keeps_its_log(cli, client, tmp_path):
    cli("export", "path=moves.txt")
    keys = "model=matchbox", "games=20", "evaluator=positions", "evaluator.path=moves.txt"
    cli("train", *keys, "hydra.run.dir=served/it's a,b=c")
    (log := tmp_path / "served/it's a,b=c/train.log").write_text("earlier\n")
    run = {"run": log.parent.name}
    client.post("/api/training/more", json=run | {"games": 20}).raise_for_status()
    wait_for(lambda: client.post("/api/training/status", json=run).json()["state"] != "running")
    assert Run(log.parent).progress() == (40, "games")
    assert log.read_text().startswith("earlier")
