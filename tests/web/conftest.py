import pytest

from tests.web.server import Server


@pytest.fixture
def server(spawn, tmp_path):
    server = Server(spawn("serve", "port=0"), tmp_path / "outputs")
    yield server
    server.stop()
