"""Helpers that act on the pages as a person would, and that delay or drop their requests."""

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
        self.lesson = self.node.locator(".aside p")

    def button(self, name):
        return self.node.get_by_role("button", name=name)

    def settled(self):
        expect(self.status).to_contain_text(SETTLED)
        return " ".join(self.status.inner_text().split())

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
    """Moves the focus to `selector` with the keyboard: Tab, and random arrows within a group."""
    choose = random.Random(0).choice
    for _ in range(500):
        is_there, is_near = page.evaluate(WHERE, selector)
        if is_there:
            return page.keyboard
        page.keyboard.press(choose(ARROWS) if is_near else "Tab")
    raise AssertionError(f"the keyboard never reached {selector}")


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def in_view(locator):
    """Whether all of it is in the window, with nothing over it."""
    return locator.evaluate("""it => {
        const { top, bottom, left, width } = it.getBoundingClientRect();
        const uppermost = document.elementFromPoint(left + width / 2, (top + bottom) / 2);
        return top >= -1 && bottom <= innerHeight + 1 && it.contains(uppermost);
    }""")


def click_twice(locator, milliseconds=150):
    locator.scroll_into_view_if_needed()
    box, page = locator.bounding_box(), locator.page
    point = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    session, start = page.context.new_cdp_session(page), time.time()
    # The events carry their own timestamps, so that a busy machine cannot change the gap.
    for delay in (0, milliseconds):
        page.wait_for_timeout(delay)
        for kind in ("mousePressed", "mouseReleased"):
            event = {"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1}
            session.send("Input.dispatchMouseEvent", event | {"timestamp": start + delay / 1000})


class Held:
    """Intercepts the next matching request, until the test delivers it or drops its reply."""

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
        # Give the page time to mishandle the late reply, if it is going to.
        self.page.wait_for_timeout(200)

    def lose_the_reply(self):
        """Lets the server process the request, but drops its reply."""
        self.route().fetch()
        self.route().abort()


def answering(page, agrees):
    """Accepts or dismisses the next dialog, and returns a list that will receive its text."""
    asked = []
    page.once(
        "dialog", lambda it: asked.append(it.message) or (it.accept() if agrees else it.dismiss())
    )
    return asked
