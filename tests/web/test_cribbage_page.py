import re

import pytest
from playwright.sync_api import expect

from tests.web.pages import Held, answering, click_twice, fits_the_screen, in_view, reach

HAND = "#crib-hand button"


def settled(page):
    expect(page.locator("#crib-table")).to_have_attribute("aria-busy", "false")
    return page.locator("#crib-state b").inner_text()


def cards(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(it => it.dataset.card)")


@pytest.fixture
def page(open_tab):
    page = open_tab("cribbage")
    page.locator("#crib-agent").select_option("built-in:random")
    settled(page)
    page.locator("#crib-new").click()
    expect(page.locator(HAND)).to_have_count(6)
    return page


def pick_two(page):
    for index in (0, 1):
        page.locator(HAND).nth(index).press("Enter")


def test_a_whole_game_by_keyboard_shows_every_card_and_score_on_the_felt(page):
    seen = []
    while not re.search("wins?, ", prompt := settled(page)):
        assert fits_the_screen(page) and in_view(page.locator("#crib-state"))
        if "counted" in prompt:
            assert len(cards(page, "#crib-pile .card")) == 8
            shown = cards(page, "#crib-show .card")
            assert len(shown) == 15 and shown[4::5] == 3 * cards(page, "#crib-cut .card")
            reach(page, "#crib-next").press("Enter")
        elif "Play a card" in prompt:
            assert page.evaluate(f"document.activeElement.matches('{HAND}')")
            page.keyboard.press("Enter")
        else:
            for key in ("Enter", "ArrowRight", "Enter"):
                reach(page, HAND).press(key)
            reach(page, "#crib-throw").press("Enter")
        settled(page)
        seen += page.locator("#crib-news li, #crib-show h3").all_inner_texts()
    text = "\n".join(seen)
    totals = [
        sum(map(int, re.findall(rf"^{who}.*?(?:[Ss]cores?|hand:|crib:) (\d+)", text, re.M)))
        for who in ("You", "The agent")
    ]
    assert page.locator("#crib-scores b").all_inner_texts() == [str(min(it, 121)) for it in totals]
    assert max(totals) >= 121
    assert "1 for the go" in text
    page.locator("#crib-agent").select_option("built-in:greedy")  # The finished game must stay.
    page.get_by_role("button", name="Review my play").click()
    expect(page.locator("#crib-slips caption")).to_contain_text("your choices cost")
    costs = [*map(float, page.locator("#crib-slips td:last-child").all_inner_texts())]
    assert costs and costs == sorted(costs, reverse=True)


def test_a_hint_ranks_every_choice_and_marks_the_cards(page):
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#crib-choices tbody tr")).to_have_count(15)
    gaps = page.locator("#crib-choices tbody td:nth-of-type(1)").all_inner_texts()
    assert gaps[0] == "best"
    assert gaps[1:] == sorted(gaps[1:])
    assert len(cards(page, ".advised")) == 2
    pick_two(page)
    page.locator(HAND).nth(2).press("Enter")
    expect(page.locator("#crib-state span")).to_have_text("You have picked 3 cards. Put 1 back.")


def test_the_game_and_its_opponent_outlive_interrupted_and_failed_reloads(page):
    hand, held = cards(page, HAND), Held(page, "**/cribbage/games/*")
    page.reload()
    held.route()
    failed = Held(page, "**/cribbage/games/*")
    page.reload()
    failed.route().fulfill(status=500)
    expect(page.locator("#crib-state")).to_have_text("The game is on hold.")
    asked = answering(page, agrees=False)
    page.locator("#crib-new").click()
    assert asked
    page.reload()
    expect(page.locator(HAND)).to_have_count(6)
    asked = answering(page, agrees=False)
    page.locator("#crib-agent").select_option("built-in:greedy")
    assert asked
    assert cards(page, HAND) == hand
    expect(page.locator("#crib-agent")).to_have_value("built-in:random")


def test_a_new_tab_shows_the_game_and_a_game_that_the_server_has_lost_is_cleared(page, open_tab):
    other = open_tab("cribbage")
    expect(other.locator(HAND)).to_have_count(6)
    assert cards(other, HAND) == cards(page, HAND)
    pick_two(page)
    page.locator("#crib-throw").click()
    expect(other.locator(HAND)).to_have_count(4)
    other.route("**/hint", lambda it: it.fulfill(status=404, json={"detail": "restarted"}))
    other.get_by_role("button", name="Hint").click()
    expect(other.locator("#crib-table")).to_be_hidden()


def test_a_double_click_or_a_lost_reply_plays_once(page):
    pick_two(page)
    click_twice(page.locator("#crib-throw"))
    expect(page.locator(HAND)).to_have_count(4)
    click_twice(page.locator(HAND).first)
    settled(page)
    assert len(cards(page, HAND)) == 3
    assert page.locator("#crib-slips td, #crib-choices td").count() == 0

    held = Held(page, "**/cribbage/games/*")
    page.locator(f"{HAND}:enabled").first.press("Enter")
    held.lose_the_reply()
    expect(page.locator("#crib-state")).to_have_text("The game is on hold.")
    page.locator(f"{HAND}:enabled").last.press("Enter")
    assert settled(page) == "Play a card."
    assert len(cards(page, HAND)) == 2


def test_a_hand_to_throw_from_is_picked_or_typed(open_tab):
    page = open_tab("cribbage")
    for card in ("5h", "5d", "6s", "Jc", "Qc", "Kd"):
        page.locator(f"#deck [data-card='{card}']").press("Enter")
    expect(page.locator("#throws tbody tr")).to_have_count(15)
    picked, typed = page.locator("#throws").inner_text(), page.get_by_label("Or type six cards")
    typed.fill("5h 5h")
    typed.press("Enter")
    expect(page.locator("#notices")).to_contain_text("5h is given twice")
    expect(page.locator("#throws")).to_be_hidden()
    typed.fill("5H,5♦ 6s jc qc kd")
    typed.press("Enter")
    expect(page.locator("#throws-state")).to_contain_text("Throw 6♠")
    assert page.locator("#throws").inner_text() == picked
    expect(page.locator("#throws-note")).to_be_empty()
    typed.fill("556JQK")
    typed.press("Enter")
    expect(page.locator("#throws-note")).to_contain_text("Cards without suits get ones")
