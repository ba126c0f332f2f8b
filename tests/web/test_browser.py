import os
import re
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.runs import wait_for

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.getenv("CI"), reason="needs Chromium")
expect.set_options(timeout=120_000)


@pytest.fixture
def open_tab(server):
    problems = []

    def open_page(name):
        page = context.new_page()
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(server.url) or problems.append(r.url))
        page.goto(f"{server.url}/#{name}")
        return page

    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=CHROMIUM).new_context()
        context.set_default_timeout(120_000)
        yield open_page
        context.close()
    assert not problems


def marks(board, mark):
    return board.locator(f".square[data-mark={mark}]")


def move(board, mark):
    """Takes the first free square, and waits for the answer."""
    expect(board.get_by_role("status")).to_contain_text(f"Your move, as {mark}")
    before = marks(board, mark).count()
    board.locator(".square[aria-disabled=false]").first.press("Enter")
    expect(marks(board, mark)).to_have_count(before + 1)


def games_so_far(page):
    return int(re.sub(r"\D", "", page.locator("#train-figures").inner_text()) or 0)


def test_a_game_in_each_seat_in_two_tabs_and_the_way_to_beat_it(open_tab, server, short_run):
    name = "<img src=x onerror=alert(1)>"
    shutil.copytree(short_run, server.runs / name)
    pages = {"X": open_tab("play"), "O": open_tab("play")}
    boards = {mark: page.locator("#play-board") for mark, page in pages.items()}
    for mark, page in pages.items():
        with page.expect_response(lambda r: "perfect" in (r.request.post_data or "")):
            page.locator("#play-agent").select_option("built-in:perfect")
        boards[mark].get_by_role("radio", name=f"{mark}, ").check()
    while unfinished := [m for m, b in boards.items() if "Your move" in b.inner_text()]:
        for mark in unfinished:
            move(boards[mark], mark)
    for board in boards.values():
        expect(board.get_by_role("status")).to_contain_text(re.compile("agent wins|a draw"))

    page, board = pages["X"], boards["X"]
    board.get_by_role("button", name="Show me how to beat it").click()
    expect(board.get_by_role("status")).to_contain_text("It cannot be beaten")
    page.locator("#play-agent").select_option("untrained:matchboxes")
    board.get_by_label("Show what it thinks").check()
    expect(board.get_by_role("button", name="row 2, column 2")).to_have_text("10draw")
    board.get_by_role("button", name="Show me how to beat it").click()
    expect(board.get_by_role("status")).to_contain_text("the shortest way for X")
    assert (marks(board, "X").count(), marks(board, "O").count()) == (3, 2)
    page.locator("#play-agent").select_option(label=f"{name} (value_net)")
    move(board, "X")


def test_training_with_moves_a_reload_a_stop_more_and_a_death(open_tab, server):
    page = open_tab("train")
    state, board = page.locator("#train-state"), page.locator("#train-board")
    page.get_by_label("Value network").check()
    page.get_by_label("Games", exact=True).fill("2000000")
    page.get_by_role("button", name="New run").click()
    wait_for(lambda: games_so_far(page))
    move(board, "X")
    expect(marks(board, "O")).to_have_count(1)
    expect(state).to_have_text("Training…")

    before = games_so_far(page)
    page.reload()
    wait_for(lambda: games_so_far(page) > before)
    assert " " in page.locator("#chart-mistakes polyline").get_attribute("points")
    page.get_by_role("button", name="Stop").click()
    expect(state).to_have_text("Stopped and saved.")

    before = games_so_far(page)
    page.get_by_label("Games", exact=True).fill("10000")
    page.get_by_role("button", name="Train more").click()
    expect(state).to_have_text("Finished.")
    assert before + 10_000 <= games_so_far(page) < before + 15_000
    (run,) = server.runs.glob("*/*")
    assert {"result.json", "config.yaml", "checkpoint.pt"} <= {file.name for file in run.iterdir()}

    page.get_by_label("Matchboxes").check()
    page.get_by_role("button", name="New run").click()
    os.kill(wait_for(server.children)[0], signal.SIGKILL)
    expect(state).to_contain_text("Training failed: the training process was killed")


def test_ranked_throws_and_a_whole_game_of_cribbage(open_tab):
    page = open_tab("cribbage")
    for card in ("5h", "5d", "6s", "Jc", "Qc", "Kd"):
        page.locator(f"#deck [data-card='{card}']").click()
    expect(page.locator("#throws-state")).to_contain_text("Throw 6♠")
    expect(page.locator("#throws tbody tr")).to_have_count(15)

    state, cards = page.locator("#crib-state"), page.locator("#crib-hand button:enabled")
    page.locator("#crib-new").click()
    expect(cards).to_have_count(6)
    hand = cards.all_inner_texts()
    page.reload()
    expect(cards).to_have_count(6)
    assert cards.all_inner_texts() == hand
    page.get_by_role("button", name="Hint").click()
    expect(state).to_contain_text("Hint: throw")

    log = []
    while not re.search("wins?, ", prompt := state.inner_text()):
        if "counted" in prompt:
            log += page.locator("#crib-log li").all_inner_texts()
            page.get_by_role("button", name="Next deal").click()
        elif "Play a card" in prompt:
            cards.first.click()
        else:
            cards.nth(0).click()
            cards.nth(1).click()
            page.get_by_role("button", name="Throw these two").click()
        expect(page.locator("#crib-table")).to_have_attribute("aria-busy", "false")
    text = "\n".join(log + page.locator("#crib-log li").all_inner_texts())
    totals = [
        sum(map(int, re.findall(rf"^{who}.*?[Ss]cores? (\d+)", text, re.M)))
        for who in ("You", "The agent")
    ]
    assert page.locator("#crib-scores b").all_inner_texts() == list(map(str, totals))
    assert max(totals) >= 121
    page.get_by_role("button", name="Review my play").click()
    expect(page.locator("#crib-slips li").nth(1)).to_contain_text("was better")


def test_connect_four_at_a_chosen_difficulty_with_its_thoughts(open_tab):
    board = open_tab("connect4").locator("#connect4-board")
    board.get_by_label("Difficulty").select_option("10")
    expect(board.locator(".key")).to_contain_text("after 10 simulations")
    board.get_by_role("button", name="column 1: empty").click()
    expect(board.locator(".disc[data-mark=O]")).to_have_count(1)
    expect(board.get_by_role("button", name="column 1: from the bottom X")).to_be_visible()
    board.get_by_label("Show what it thinks").check()
    expect(board.locator(".column.best small").first).to_be_visible()


def test_the_latest_difficulty_wins_over_a_late_answer(open_tab):
    for while_it in ("loads", "thinks", "rests"):
        change_settings_during_a_request(open_tab("connect4"), while_it)


def change_settings_during_a_request(page, while_it):
    board, held = page.locator("#connect4-board"), []
    difficulty = board.get_by_label("Difficulty")
    expect(board.get_by_role("status")).to_contain_text("Your move")

    def hold_the_first(route):
        if held or (while_it == "thinks" and not route.request.post_data_json["agent_seat"]):
            return route.continue_()
        return held.append(route)

    page.route("**/board/position", hold_the_first)
    if while_it == "loads":
        board.locator(".again").click()
    elif while_it == "thinks":
        board.get_by_role("button", name="column 1: empty").click()
    else:
        difficulty.select_option("0")
    wait_for(lambda: page.wait_for_timeout(10) or held)
    difficulty.select_option("10")
    board.get_by_label("Show what it thinks").check()
    if while_it == "rests":  # The later answers come first.
        expect(board.locator(".column.best small").first).to_be_visible()
    with page.expect_response(lambda response: response.request == held[0].request):
        held[0].continue_()
    expect(board.locator(".column.best small").first).to_be_visible(timeout=30_000)
    expect(board.get_by_role("status")).to_contain_text("Your move")
    page.wait_for_timeout(200)  # Time for a late answer to do its harm.
    assert "after 10 simulations" in board.locator(".key").inner_text()
