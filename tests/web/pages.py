"""What a person does on the pages, and what a network does to them."""

import random
import re
import time

from playwright.sync_api import expect

from tests.runs import wait_for

MARKUP_NAME = "<img src=x onerror=alert(1)>"
ARROWS = "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"
WHERE = """wanted => [
    document.activeElement.matches(wanted),
    Boolean(document.activeElement.closest("[role=group]")?.querySelector(wanted)),
]"""
SETTLED = re.compile("Your move|You win|agent wins|a draw")


class Board:
    def __init__(self, page, selector="#play-board"):
        self.page, self.node = page, page.locator(selector)
        self.status = self.node.locator(".status")
        self.free = self.node.locator(".board button[aria-disabled=false]")
        self.moves = self.node.locator(".played li")
        self.lesson = self.node.locator(".lesson p")

    def button(self, name):
        return self.node.get_by_role("button", name=name)

    def settled(self):
        expect(self.status).to_contain_text(SETTLED)
        return self.status.inner_text()

    def play(self, name):
        self.settled()
        self.button(name).press("Enter")
        return self.settled()

    def movers(self):
        return "".join(self.moves.evaluate_all("items => items.map(it => it.dataset.mark)"))

    def follow_advice(self):
        while advice := re.search(r"To win, play (.*)\.", self.settled()):
            for name in advice[1].split(" to "):
                self.button(name).press("Enter")
        return self.settled()


def reach(page, selector):
    """By Tab alone, and inside a board or a hand by a seeded walk with the arrows."""
    choose = random.Random(0).choice
    for _ in range(500):
        is_there, is_near = page.evaluate(WHERE, selector)
        if is_there:
            return page.keyboard
        page.keyboard.press(choose(ARROWS) if is_near else "Tab")
    raise AssertionError(f"the keyboard never reached {selector}")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def click_twice(locator, milliseconds=150):
    locator.scroll_into_view_if_needed()
    box, page = locator.bounding_box(), locator.page
    point = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    session, start = page.context.new_cdp_session(page), time.time()
    for delay in (0, milliseconds):  # With stamped times, so a busy machine changes nothing.
        page.wait_for_timeout(delay)
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1}
            session.send("Input.dispatchMouseEvent", event | {"timestamp": start + delay / 1000})


class Held:
    """Holds back the next request that matches."""

    def __init__(self, page, pattern, wanted=lambda body: True):
        self.page, self.routes = page, []

        def hold(route):
            if self.routes or not wanted(route.request.post_data_json):
                return route.fallback()
            return self.routes.append(route)

        page.route(pattern, hold)

    def route(self):
        return wait_for(lambda: self.page.wait_for_timeout(10) or self.routes)[0]

    def deliver(self):
        route = self.route()
        route.fulfill(response=route.fetch())
        self.page.wait_for_timeout(200)  # Time for a late answer to do its harm.

    def lose_the_reply(self):
        """The server acts on it, and the page never hears."""
        self.route().fetch()
        self.route().abort()


def answering(page, agrees):
    """Gives the questions that the page asks from now on."""
    asked = []
    page.once(
        "dialog", lambda it: asked.append(it.message) or (it.accept() if agrees else it.dismiss())
    )
    return asked
