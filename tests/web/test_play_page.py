import re
import time
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import smallwits
from tests.runs import wait_for
from tests.web.pages import (
    MARKUP_NAME,
    Board,
    Held,
    answering,
    click_twice,
    fits_the_screen,
    in_view,
    reach,
)

POSITION = "**/board/position"
CONNECT4 = "play?game=connect4&simulations=0"


def asks_for_a_move(body):
    return "agent_seat" in body


@pytest.mark.parametrize(
    "game",
    ["tictactoe", "connect4", "hex", "hexapawn", "dots_and_boxes", "tests.games.nim.Nim stones=10"],
)
def test_a_whole_game_by_keyboard_on_a_phone(open_tab, game):
    page = open_tab(f"play?game={quote(game)}&agent=built-in:minimax&seat=O")
    board = Board(page)
    while "Your move" in board.settled():
        assert fits_the_screen(page)
        made = board.movers().count("O")
        reach(page, ".board [aria-disabled=false]").press("Enter")
        if board.node.locator(".picked").count():
            reach(page, ".target").press("Enter")
        board.settled()
        assert board.movers().count("O") == made + 1
    assert "O" in board.movers()


@pytest.mark.parametrize(
    ("address", "cells"),
    [
        ("game=tictactoe&moves=0-1-4-2-8", [0, 4, 8]),
        ("game=connect4&moves=4-4-3-3-2-2-1", [35, 36, 37, 38]),
        ("game=hex&moves=0-3-2-5-4-8-6", [2, 4, 6]),
    ],
)
def test_the_winning_line_is_marked(open_tab, address, cells):
    board = Board(open_tab(f"play?{address}&agent=built-in:random"))
    assert board.settled().startswith("You win!")
    marked = board.node.locator(".place").evaluate_all(
        "all => all.map(it => it.matches('.winning'))"
    )
    assert [cell for cell, is_marked in enumerate(marked) if is_marked] == cells


def test_a_box_goes_to_whoever_closed_it(open_tab):
    board = Board(open_tab("play?game=dots_and_boxes&seat=O&moves=0-2-6-7"))
    board.settled()
    assert board.node.locator(".box").all_inner_texts() == ["O", "", "", ""]


def test_the_game_shown_wins_20_times_in_20_against_tied_moves(open_tab):
    board = Board(open_tab("play?game=tictactoe&agent=untrained:matchboxes&best_move=1&thoughts=1"))
    expect(board.node.locator(".place.best")).to_have_count(9)
    board.button("Show me how to beat it").click()
    expect(board.lesson).to_contain_text(
        "in 2% of games. While you follow it here, its tied moves fall as shown."
    )
    board.button("Play it yourself").click()
    expect(board.node.locator(".advised")).to_have_count(1)
    for _ in range(20):
        assert board.follow_advice().startswith("You win!")
        board.button("New game").press("Enter")


def test_what_it_says_of_beating_the_agent_is_about_the_agent_as_it_plays(open_tab):
    page = open_tab("play?game=tictactoe&agent=untrained:matchboxes")
    board = Board(page)
    board.button("Show me how to beat it").click()
    expect(board.lesson).to_contain_text(
        "like this in 2% of games. For a game that works every time, make it"
    )  # 1/48
    page.get_by_label("Opponent").first.select_option("built-in:perfect")
    expect(board.lesson).to_be_hidden()
    board.button("Show me how to beat it").click()
    expect(board.lesson).to_contain_text("It cannot be beaten, in either seat")


def test_a_win_in_the_other_seat_is_announced_and_the_replay_leaves_the_game_alone(open_tab):
    page = open_tab("play?game=hexapawn&agent=built-in:perfect&moves=22-1")
    board = Board(page)
    before = board.settled()
    board.button("Show me how to beat it").click()
    expect(board.lesson).to_contain_text("You cannot beat it as X. This is")
    expect(board.status).to_contain_text("That wins.")
    expect(board.node.locator(".aside li").first).to_contain_text("It: ")
    board.button("Back to my game").click()
    assert board.settled() == before
    expect(board.lesson).to_be_hidden()
    board.button("Show me how to beat it").click()
    asked = answering(page, agrees=True)
    board.button("Play it yourself").click()
    assert board.follow_advice().startswith("You win!")
    assert asked


def test_a_reload_or_a_link_restores_the_game_and_the_choices(open_tab, open_url):
    page = open_tab("play?game=tictactoe")
    page.locator("#play-agent").select_option(label=f"Value network ({MARKUP_NAME})")
    board = Board(page)
    board.node.get_by_label("O, second").check()
    board.node.get_by_label("Show what it thinks").check()
    board.settled()
    board.free.first.click()
    expect(board.moves).to_have_count(3)
    moves, held = board.moves.all_inner_texts(), Held(page, "**/api/games")
    page.reload()
    held.route()
    page.reload()  # Reload again while the first reload is still waiting.
    page.get_by_role("link", name="Cribbage").click()
    page.get_by_role("link", name="Play").click()
    expect(board.moves).to_have_text(moves)
    for tab in (page, open_url(page.locator("#play-link").evaluate("it => it.href"))):
        expect(Board(tab).moves).to_have_text(moves)
        expect(tab.locator("#play-board .thoughts tbody tr")).to_have_count(6)
        expect(tab.locator("#play-agent")).to_have_value(f"run:{MARKUP_NAME}")


def test_undo_takes_back_a_turn_and_leaving_a_game_is_confirmed(open_tab):
    page = open_tab("play?game=connect4")
    board = Board(page)
    board.node.get_by_label("Difficulty").select_option("0")
    board.play("column 1")
    board.play("column 7")
    for leave in (
        board.button("New game").click,
        lambda: page.locator("#play-game").select_option("hex"),
    ):
        asked = answering(page, agrees=False)
        leave()
        assert asked
    expect(page.locator("#play-game")).to_have_value("connect4")
    assert board.movers() == "XOXO"
    board.button("Undo").click()
    expect(board.moves).to_have_count(2)


@pytest.mark.parametrize("milliseconds", [80, 250])
def test_a_double_click_drops_one_disc(open_tab, milliseconds):
    board = Board(open_tab(CONNECT4))
    board.play("column 4")  # A first move warms up the server, so that the next reply is quick.
    click_twice(board.button("column 1"), milliseconds)
    board.settled()
    assert board.movers() == "XOXO"


@pytest.mark.parametrize("fault", ["slow", "lost", "crashed"])
def test_the_person_never_moves_for_the_agent(open_tab, fault):
    page = open_tab(CONNECT4)
    board, held, notices = (
        Board(page),
        Held(page, POSITION, asks_for_a_move),
        page.locator("#notices"),
    )
    board.settled()
    board.button("column 1").press("Enter")
    if fault == "slow":
        expect(notices).to_contain_text("Working")
    else:
        held.lose_the_reply() if fault == "lost" else held.route().fulfill(status=500)
        expect(board.status).to_contain_text("on hold: it is the agent's move")
    board.node.locator(".column").nth(1).dispatch_event("click")
    if fault == "slow":
        held.deliver()
    # Only a server error needs the button; a lost request is retried automatically.
    elif fault == "crashed":
        page.get_by_role("button", name="Try again").click()
    board.settled()
    assert board.movers() == "XO"
    expect(notices).to_have_text("")


@pytest.mark.parametrize("while_it", ["loads", "thinks"])
def test_the_latest_choice_wins_over_a_late_answer(open_tab, while_it):
    page = open_tab(CONNECT4)
    board = Board(page)
    board.settled()
    # Ignore the page's abort signal, so that the stale reply does arrive.
    page.evaluate(
        "() => { const real = fetch; fetch = (url, { signal, ...rest }) => real(url, rest) }"
    )
    held = Held(page, POSITION, lambda body: while_it == "loads" or asks_for_a_move(body))
    board.button("column 1").press("Enter")
    held.route()
    board.node.get_by_label("Difficulty").select_option("10")
    board.node.get_by_label("Show what it thinks").check()
    expect(board.node.locator(".column.best").first).to_be_visible()
    moves = board.moves.all_inner_texts()
    held.deliver()
    assert "after 10 simulations" in board.node.locator(".thoughts caption").inner_text()
    assert board.moves.all_inner_texts() == moves
    assert board.movers() == "XO"


def test_thoughts_are_named_and_can_be_read_on_a_phone(open_tab):
    for game, moves in (("connect4", "4-4-3-3"), ("tictactoe", "0-4-1-2")):
        page = open_tab(f"play?game={game}&agent=built-in:minimax&moves={moves}&thoughts=1")
        thoughts = page.locator(".thought")
        expect(thoughts.first).to_be_visible()
        for legible in (
            "parseInt(getComputedStyle(it).fontSize) >= 12",
            "it.scrollWidth <= it.clientWidth",
        ):
            assert thoughts.evaluate_all(f"all => all.every(it => {legible})")
    assert thoughts.first.inner_text() == "sees a loss\nloss"


def test_an_agent_named_at_the_start_is_the_first_opponent(open_tab):
    page = open_tab("play")
    assert Board(page).play("row 2, column 2") == "Your move, as X. It played row 1, column 1."
    expect(page.locator("#play-game")).to_have_value("hex")
    expect(page.locator("#play-agent :checked")).to_have_text("bot.py:leftmost")


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("game=chess", "there is no game"),
        ("game=hex&moves=4-4", "4 cannot be played"),
        ("agent=run:gone", "not a run"),
    ],
)
def test_a_bad_link_is_explained_and_the_page_goes_on(open_tab, address, words):
    page = open_tab(f"play?{address}")
    expect(page.locator("#notices")).to_contain_text(words)
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#play-game").select_option("tictactoe")
    assert "Your move" in Board(page).settled()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(("width", "height"), [(360, 640), (1024, 640), (1280, 720)])
def test_the_status_is_in_view_through_a_whole_lesson_and_a_whole_game(
    open_tab, width, height, scheme
):
    page = open_tab(CONNECT4)
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(color_scheme=scheme)
    board = Board(page)
    board.button("Show me how to beat it").click()
    expect(board.button("Play it yourself")).to_be_in_viewport()
    while board.button("Next move").is_enabled():
        assert in_view(board.status)
        board.button("Next move").press("Enter")
    board.button("Play it yourself").click()
    while advice := re.search(r"To win, play (.*)\.", board.settled()):
        assert in_view(board.status) and fits_the_screen(page)
        board.button(advice[1]).press("Enter")
    page.keyboard.press("End")
    assert board.settled() == "You win!" and in_view(board.status)
    expect(board.status).to_have_attribute("data-result", "won")


def test_a_finished_game_is_reviewed_and_outlasts_a_change_of_opponent(open_tab):
    page = open_tab("play?game=tictactoe&agent=untrained:matchboxes&seat=O&moves=4-1-7-0-6-3-8")
    board = Board(page)
    assert board.settled().startswith("The agent wins.")
    board.button("Review this game").click()
    expect(board.status).to_contain_text(
        "Move 2: you played row 1, column 2. That is a loss for you"
    )
    expect(board.node.locator(".advised")).to_have_count(4)  # The corners.
    agent, position, marked = smallwits.load_agent("random"), ["."] * 9, []
    for ply, move in enumerate([4, 1, 7, 0, 6, 3, 8]):
        moves = smallwits.analyze(agent, "".join(position)).moves
        marked.append(not next(it.optimal for it in moves if it.move == move))
        position[move] = "xo"[ply % 2]
    shown = board.node.locator(".aside li").all_inner_texts()
    assert ["mistake" in it for it in shown] == marked and sum(marked) > 1
    board.button("Previous move").click()
    expect(board.status).to_contain_text("No mistake.")
    board.node.get_by_label("only its favourite moves").check()
    page.locator("#play-agent").select_option(label="Easy: moves at random")
    expect(board.status).to_contain_text("was against your last opponent")
    assert board.moves.count() == 7
    board.button("Undo").click()
    assert "Your move" in board.settled()


def test_the_first_lesson_that_a_visitor_asks_for_works(open_tab):
    board = Board(open_tab("play"))
    board.button("Show me how to beat it").click()
    board.button("Play it yourself").click()
    assert board.follow_advice().startswith("You win!")


def test_stepping_through_the_games_by_keyboard_opens_only_the_last_and_solves_none(open_tab):
    page, asked = open_tab("play?game=tictactoe&thoughts=1"), []
    Board(page).settled()
    page.on("request", lambda it: it.method == "POST" and asked.append(it.post_data_json))
    page.clock.install()
    page.clock.pause_at(time.time() + 100)
    for _ in range(3):
        page.locator("#play-game").press("ArrowDown")
    chosen = page.locator("#play-game").input_value()
    page.clock.resume()
    wait_for(lambda: page.wait_for_timeout(10) or asked)
    Board(page).settled()
    assert [(it["game"], it["thoughts"]) for it in asked] == [(chosen, False)]


def test_hexapawn_names_its_squares_lets_a_pawn_go_and_says_why_it_ended(open_tab):
    page = open_tab("play?game=hexapawn&agent=built-in:perfect")
    board = Board(page)
    board.settled()
    assert "".join(board.node.locator(".label").all_inner_texts()) == "abc321"
    for let_go in ("Enter", "Escape"):
        board.button("b1").press("Enter")
        expect(board.node.locator(".picked")).to_have_count(1)
        page.keyboard.press(let_go)
        expect(board.node.locator(".picked")).to_have_count(0)
    board.node.get_by_text("How to play").click()
    expect(board.node.get_by_text("one square forward if that is empty")).to_be_visible()


def test_each_game_says_what_is_particular_to_it(open_tab):
    dots = Board(open_tab("play?game=dots_and_boxes&seat=O&moves=0-2-6-7"))
    assert dots.settled() == "Your move, as O. You closed a box, so move again."
    expect(dots.node.locator(".score")).to_have_text("Boxes: you 1 the agent 0")
    dots.node.get_by_label("Show what it thinks").check()
    expect(dots.node.locator(".thoughts tbody tr")).to_have_count(8)
    assert fits_the_screen(dots.page)
    misere = Board(open_tab(f"play?game={quote('mnk misere=true')}&moves=0-3-1-4-2"))
    assert misere.settled() == "The agent wins. X made a line, and that loses."
    assert in_view(misere.node.get_by_text("3 in a row loses."))
    expect(misere.node.locator(".line-loses .winning")).to_have_count(3)
