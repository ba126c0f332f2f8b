"""A smoke test in Firefox, over WebDriver BiDi, since Playwright drives only its own build."""

import json
import os
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from tests.runs import wait_for

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not FIREFOX and not os.getenv("CI"), reason="needs Firefox"),
]


class Tab:
    def __init__(self, socket):
        self.socket = socket
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self.socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def value(self, expression):
        target = {"context": self.context}
        answer = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return answer["result"].get("value")

    def text(self, selector, pattern):
        """Waits until the element's text matches the pattern, and returns the match."""
        script = f"document.querySelector({selector!r})?.innerText ?? ''"
        return wait_for(lambda: re.search(pattern, self.value(script)))[0]

    def press(self, selector):
        button = f"document.querySelector({selector!r})"
        wait_for(lambda: self.value(f"{button}?.focus(), document.activeElement === {button}"))
        keys = [{"type": kind, "value": "\ue007"} for kind in ("keyDown", "keyUp")]  # Enter.
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": "key", "id": "keys", "actions": keys}],
        )


@pytest.fixture
def tab(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    # Keep Firefox from contacting any outside server.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"HOME": str(tmp_path)}
    ) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "ws://" in line)
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_each_page_works_in_firefox(tab, shared_server, cli, tmp_path):
    cli("export", "agent=perfect", "path=agent.html")
    for url in (
        f"{shared_server.url}/#play?game=tictactoe&agent=built-in:perfect",
        (tmp_path / "agent.html").as_uri(),
    ):
        tab.open(url)
        while (status := tab.text(".wide .status", "Your move|agent wins|a draw")) == "Your move":
            tab.press(".board [aria-disabled=false]")
        assert status == "agent wins"
        assert tab.value("document.querySelectorAll('.winning').length") >= 3

    tab.open(f"{shared_server.url}/#train")
    tab.text("#train-settings", "Starting beads")
    tab.open(f"{shared_server.url}/#cribbage")
    tab.text("#crib-state", "Start a new game")
    for button in (
        "#crib-new",
        "#crib-hand :nth-child(1)",
        "#crib-hand :nth-child(2)",
        "#crib-throw",
    ):
        tab.press(button)
    tab.text("#crib-news", "The cut is")
