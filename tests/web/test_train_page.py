import os
import re
import shutil
import signal

from playwright.sync_api import expect

from smallwits.training.run import Run
from tests.runs import wait_for
from tests.web.pages import Board, Held, click_twice, fits_the_screen, in_view


def games_so_far(page):
    page.wait_for_timeout(10)
    found = re.match(r"[\d,]+", page.locator("#train-run .figures").text_content())
    return int(found[0].replace(",", "")) if found else 0


def fill(page, game, learner, games):
    form = page.locator("#train-form")
    form.locator("[name=game]").select_option(label=game)
    form.get_by_label("Learner").select_option(label=learner)
    form.get_by_label("Games", exact=True).fill(games)
    return page.get_by_role("button", name="New run")


def test_a_run_is_followed_through_a_lost_poll_a_reload_a_restart_and_more(open_url, server):
    page = open_url(f"{server.url}/#train")
    state, board = page.locator("#train-run .status"), Board(page, "#train-board")
    click_twice(fill(page, "Tic-tac-toe", "Value network", "2e6"))
    wait_for(lambda: games_so_far(page))
    (run,) = server.runs.glob("*/*")
    board.play("row 2, column 2")
    Held(page, "**/training/status").lose_the_reply()
    expect(state).to_have_text("Out of touch with the server.")
    expect(state).to_have_text("Training…")
    page.reload()
    expect(board.moves).to_have_count(2)

    cribbage, play = (
        open_url(f"{server.url}/#cribbage"),
        Board(open_url(f"{server.url}/#play?game=hex")),
    )
    cribbage.evaluate("localStorage.setItem('cribbage', 'from-before')")
    play.settled()
    server.stop()
    play.button("row 2, column 2").press("Enter")
    expect(play.status).to_contain_text("on hold")
    server.start(server.port)
    expect(play.moves).to_have_count(2)
    cribbage.reload()
    expect(cribbage.locator("#notices")).to_contain_text("the server was restarted")
    expect(cribbage.locator("#crib-state b")).to_have_text("Start a new game.")

    expect(state).to_have_text("Not finished.")
    saved = Run(run).learner().progress
    assert games_so_far(page) == saved
    expect(page.get_by_role("button", name=f"Finish: {2_000_000 - saved:,} more")).to_be_visible()
    board.node.get_by_label("Show what it thinks").check()
    thoughts = board.node.locator(".thoughts tbody")
    expect(thoughts.locator("tr")).to_have_count(7)
    before, held = thoughts.inner_text(), Held(page, "**/board/position", lambda it: it["thoughts"])
    page.reload()
    old_thoughts = held.route().fetch()
    page.get_by_label("More games").fill("10000")
    page.get_by_role("button", name="Train more").click()
    expect(state).to_have_text("Finished.")
    assert games_so_far(page) == saved + 10_000
    held.route().fulfill(response=old_thoughts)
    page.wait_for_timeout(200)
    expect(thoughts.locator("tr")).to_have_count(7)
    expect(thoughts).not_to_have_text(before, use_inner_text=True)

    shutil.rmtree(run)
    expect(state).to_contain_text("That run is gone")
    expect(page.locator("#train-run .figures")).to_be_hidden()
    expect(board.node).to_be_hidden()


def test_a_short_run_beside_another_a_stop_and_a_death(open_url, server, short_run):
    shutil.copytree(short_run, server.runs / "earlier")
    page = open_url(f"{server.url}/#train")
    state = page.locator("#train-run .status")
    expect(page.locator("#train-run h2")).to_have_text("Value network at Tic-tac-toe")
    start = fill(page, "Tic-tac-toe", "Matchboxes", "1")
    page.get_by_label("Starting beads").fill("7")
    page.locator("#train-form [name=game]").select_option(label="Hexapawn")
    expect(page.locator("#train-settings")).to_contain_text("usually 20,000")
    start.click()
    expect(page.locator("#train-run .figures")).to_contain_text(
        re.compile("1 of 1 game.* That is few games: this learner usually trains for 20,000.")
    )
    expect(page.locator("#train-run h2")).to_have_text("Matchboxes at Hexapawn")
    expect(page.locator("#train-curves .results circle")).to_have_count(3)
    page.get_by_label("Compare with").select_option("earlier")
    chart = page.locator("[data-curve=mistakes]")
    expect(chart).to_contain_text("2K games")
    expect(chart.locator("circle")).to_have_count(2)
    expect(page.locator("#train-compared .verdict")).to_have_text("It can be beaten.")
    assert fits_the_screen(page)
    for width, height in ((1024, 768), (1280, 720)):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 0)")
        parts = ".verdict", "[data-curve=mistakes]", ".results", ".banner", ".board"
        assert all(in_view(page.locator(f".workbench {part}").last) for part in parts)
    page.get_by_text("All the settings").click()
    expect(page.get_by_role("row", name="model.beads 7 \N{EN DASH}")).to_be_visible()
    with page.context.expect_page() as opened:
        page.locator("#train-compared").get_by_role("link", name="Full audit").click()
    expect(opened.value.locator(".verdict")).to_contain_text("beatable")

    page.get_by_label("More games").fill("2000000")
    page.get_by_role("button", name="Train more").click()
    wait_for(lambda: games_so_far(page) > 1)
    page.get_by_role("button", name="Stop").click()
    expect(state).to_have_text("Stopped and saved.")
    (run,) = server.runs.glob("*/*matchbox")
    assert Run(run).read_config().audit_every == 2000
    page.get_by_role("button", name="Finish").click()
    os.kill(wait_for(server.children)[0], signal.SIGKILL)
    expect(state).to_contain_text("Training failed: the training process was killed")


def test_a_run_from_elsewhere_is_listed_at_once_and_one_that_saved_nothing_says_so(
    open_url, shared_server, short_run
):
    page = open_url(f"{shared_server.url}/#train")
    expect(page.locator("#train-run h2")).to_be_visible()
    late = shutil.copytree(short_run, shared_server.runs / "late")
    page.locator("#train-run select").select_option("late")
    for file in late.glob("*.*"):
        file.unlink()
    expect(page.locator("#train-run .status")).to_contain_text("before it saved anything")
    expect(page.locator("#train-run .figures")).to_be_empty()
    expect(page.get_by_role("button", name="Train more")).to_be_hidden()
