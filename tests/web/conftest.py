import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import smallwits
from tests.games.nim import Nim
from tests.web.pages import MARKUP_NAME
from tests.web.server import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
expect.set_options(timeout=120_000)


@pytest.fixture
def server(tmp_path):
    """A server of its own, for a test that starts training or stops the server."""
    server = Server(tmp_path)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, short_run):
    """Serves a run whose name is HTML, a run of a user's game, and a user's agent."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(short_run, folder / "outputs" / MARKUP_NAME)
    smallwits.train("games=100", game=Nim(), folder=folder / "outputs/nim", quiet=True)
    (folder / "bot.py").write_text("def leftmost(position): return position.legal_moves[0]")
    server = Server(folder, "trust=[tests.games.nim]", "agent=bot.py:leftmost", "game=hex")
    yield server
    server.stop()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.getenv("CI"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def open_url(browser):
    """Opens pages at a phone's size in dark mode.

    The test fails if a page throws, breaks its Content-Security-Policy, or requests another site.
    """
    problems = []
    context = browser.new_context(viewport={"width": 360, "height": 740}, color_scheme="dark")
    context.set_default_timeout(120_000)

    def open_page(url):
        page, site = context.new_page(), url.partition("#")[0]
        page.on("console", lambda it: "Security Policy" in it.text and problems.append(it.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda it: it.url.startswith(site) or problems.append(it.url))
        page.goto(url)
        return page

    yield open_page
    context.close()
    assert not problems


@pytest.fixture
def open_tab(open_url, shared_server):
    return lambda address: open_url(f"{shared_server.url}/#{address}")
