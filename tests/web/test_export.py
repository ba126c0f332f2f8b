import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import smallwits
from smallwits.web.weakness import weakness
from tests.web.pages import MARKUP_NAME, Board

FIXTURES = Path(__file__).parents[1] / "fixtures/format_1"
EVERY_REPLY = """async lines => {
    document.body.hidden = true;  // It is quicker undrawn.
    let address;
    history.replaceState = (state, title, url) => (address = url);  // Browsers ration the real one.
    const replies = [];
    for (const moves of lines) {
        const newURL = `#seat=${moves.length % 2 ? "X" : "O"}&moves=${moves.join("-")}`;
        dispatchEvent(new HashChangeEvent("hashchange", { newURL }));
        await scheduler.yield();
        replies.push(Number(address.match(/moves=([\\d-]+)/)[1].split("-")[moves.length]));
    }
    return replies;
}"""


def test_a_page_makes_the_agents_own_move_in_every_position(
    cli, open_url, tmp_path, short_run, game, graph
):
    shutil.copytree(short_run, tmp_path / MARKUP_NAME)
    assert cli("export", f"agent={MARKUP_NAME}", "path=agent.html").code == 0
    assert (tmp_path / "agent.html").stat().st_size < 500_000
    page, agent = open_url((tmp_path / "agent.html").as_uri()), smallwits.load_agent(short_run)
    board = Board(page, "#board")
    board.settled()
    assert page.title() == page.locator("h1").inner_text() == MARKUP_NAME
    about = page.locator("#about").inner_text()
    assert about.startswith("Value network, trained for 2,000 games.")
    assert f"a mistake in {smallwits.audit(agent).mistakes:,} of" in about

    board.node.get_by_label("Show what it thinks").check()
    best = smallwits.analyze(agent).moves[0]
    expect(board.node.locator(".thoughts tbody tr").first).to_contain_text(f"{best.score:.3f}draw")
    board.button("Show me how to beat it").click()
    board.button("Play it yourself").click()
    assert board.follow_advice() == "You win!"
    board.button("Review this game").click()
    expect(board.lesson).to_contain_text(re.compile("it made [1-9]"))

    nodes = (~graph.is_finished).nonzero()[:, 0].tolist()
    assert len(nodes) == 4520
    replies = page.evaluate(EVERY_REPLY, [*map(graph.line_to, nodes)])
    assert agent.policy(graph.states[nodes])[range(4520), replies].all()


def test_matchboxes_draw_their_beads_in_a_page_too(cli, open_url, tmp_path):
    cli("export", f"agent={FIXTURES / 'matchbox'}", "path=boxes.html")
    board, openings = Board(open_url(f"{(tmp_path / 'boxes.html').as_uri()}#seat=O"), "#board"), []
    for held in (False, True):
        board.node.get_by_label("only its favourite moves").set_checked(held)
        openings.append(
            {board.button("New game").press("Enter") or board.settled() for _ in range(30)}
        )
    assert len(openings[0]) > len(openings[1]) == 1


def test_a_function_that_moves_at_random_is_fixed_in_its_page_and_not_when_served(
    cli, open_url, tmp_path
):
    (tmp_path / "bot.py").write_text(
        "import random\nmove = lambda it: random.choice(it.legal_moves)"
    )
    served = weakness(smallwits.as_agent("bot.py:move"), "O")
    assert "Its answers vary" in served.text and not (served.certain or served.by_ties)
    cli("export", "agent=bot.py:move", "path=bot.html")
    board = Board(open_url((tmp_path / "bot.html").as_uri()), "#board")
    expect(board.page.locator("#about")).to_contain_text("one fixed draw of its answers")
    board.button("Show me how to beat it").click()
    expect(board.lesson).to_contain_text("It will reply like this every time.")
    board.button("Play it yourself").click()
    assert board.follow_advice() == "You win!"


def test_a_game_with_extra_turns(cli, open_url, tmp_path):
    cli("export", "agent=perfect", "game=dots_and_boxes", "path=dots.HTML")
    board = Board(open_url(f"{(tmp_path / 'dots.HTML').as_uri()}#seat=O"), "#board")
    while "Your move" in board.settled():
        board.free.first.press("Enter")
    assert board.settled().startswith("The agent wins.")
    assert board.node.locator(".box").all_inner_texts().count("X") >= 3


@pytest.mark.parametrize(
    ("agent", "words"),
    [("connect4_pretrained", "holds up to 200,000 positions"), ("greedy", "plays no board game")],
)
def test_what_fits_in_no_page_is_refused(refusal, tmp_path, agent, words):
    assert words in refusal("export", f"agent={agent}", "path=agent.html")
    assert not any(tmp_path.iterdir())
