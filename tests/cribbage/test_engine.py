import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smallwits
from smallwits.cribbage import Cribbage
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.play.session import Session
from smallwits.cribbage.rules.cards import card_name, mask_of, names, size
from smallwits.cribbage.rules.engine import match_points, new_table
from smallwits.cribbage.rules.simulate import keys_for
from smallwits.training.job import learner_for
from tests.cribbage import plain
from tests.cribbage.tables import DEALER, PONE, after_the_throw, play


@given(st.integers(0, 2**32))
def test_a_whole_game_equals_the_plain_rules(seed):
    session, chance, scores = Session(keys_for(seed)), random.Random(seed), [0, 0]
    table = session.table

    def choose(seat, legal):
        view = session.view()
        assert (table.turn, list(view.legal)) == (seat, legal)
        assert (view.score, view.opponent_score) == (scores[seat], scores[1 - seat])
        session.peg(card := chance.choice(legal))
        return card

    while max(scores) < 121:
        assert not session.in_deal and not session.over
        session.deal()
        assert len({*names(table.hand[0]), *names(table.hand[1]), card_name(table.cut)}) == 13
        for _ in range(2):
            session.throw(chance.sample(session.view().hand, 2))
        kept, crib = [names(hand) for hand in table.kept], names(table.thrown.sum())
        dealer = (table.deals - 1) % 2
        for seat, points in plain.deal_scores(kept, crib, card_name(table.cut), dealer, choose):
            scores[seat] += points
            if scores[seat] >= 121:
                break
    assert session.over
    assert table.score.tolist() == scores


def test_a_run_that_makes_31_scores_5_and_no_go_follows():
    session = after_the_throw("Kc 5h 3c Qd Ac Ad", "9d 4s Qs Qh 2c 2d", "8s")
    assert play(session, "Kc 9d 5h 4s 3c").table.score.tolist() == [0, 5]
    assert (session.table.turn, session.view().count) == (DEALER, 0)


def test_the_player_who_did_not_lay_the_last_card_leads():
    session = play(after_the_throw("Kc Kd 7c 8c Ac Ad", "Qs 9d 9h 9s 2c 2d", "8s"), "Kc Qs Kd")
    assert (session.table.score.tolist(), session.table.turn) == ([0, 1], DEALER)


def test_a_card_past_31_is_refused_and_changes_nothing():
    session = play(after_the_throw("Kc 5d 7c 8c Ac Ad", "Qs 9d 9h 6s 2c 2d", "8s"), "Kc Qs 5d")
    before = session.view()
    with pytest.raises(ValueError, match="9d would take the count of 25 past 31; play 6s"):
        session.peg("9d")
    assert session.view() == before


def test_heels_can_end_the_game_before_the_pegging():
    assert after_the_throw("Kc 5d 7c 8c Ac Ad", "Qs 9d 9h 6s 2c 2d", "Js", 120, 119).over


def test_when_both_could_count_out_the_pone_wins():
    session = after_the_throw("Kc Kd 8c 8d Ac Ad", "Qs Qd 9h 9s 2c 2d", "5s", 116, 116)
    play(session, "Kc Qs Kd 9h 8c Qd 8d 9s")
    assert session.over
    assert session.table.score[PONE] >= 121 > session.table.score[DEALER]


@pytest.mark.parametrize(("loser", "worth"), [(60, 3), (61, 2), (90, 2), (91, 1)])
def test_skunk_lines(loser, worth):
    table = new_table()
    table.score[:] = 121, loser
    assert match_points(table) == worth
    table.score[:] = loser, 125
    assert match_points(table) == -worth


def test_after_a_go_greedy_values_31_at_one():
    session = after_the_throw("5c 8c Kc Kd Ac Ad", "6d 3d 9h 3s 2c 2d", "7s")
    view = play(session, "5c 6d 8c 3d").view()
    assert (view.count, view.legal) == (22, ("3s", "9h"))
    greedy = smallwits.load_agent("greedy")
    lucks = (view.seen._replace(luck=luck) for luck in range(20))
    assert {greedy.peg(view.of(seen)) for seen in lucks} == {"3s"}


@pytest.mark.parametrize("name", [*BUILT_IN, "regressor", "peg_net"])
def test_changing_hidden_cards_never_changes_a_decision(name):
    agent = (
        smallwits.load_agent(name, Cribbage())
        if name in BUILT_IN
        else learner_for("game=cribbage", f"model={name}").agent()
    )
    session, chance, changed = Session(keys_for(1)), random.Random(0), 0
    table = session.table

    def decision():
        view = session.view()
        return view, agent.keep(view) if session.throwing else agent.peg(view)

    while not session.over:
        session.deal()
        while session.in_deal:
            me, other, truth = table.turn, 1 - table.turn, table.copy()
            before, shown = decision(), table.kept[other] & ~table.hand[other]
            known = table.hand[me] | table.kept[me] | table.thrown[me] | shown
            known |= 0 if session.throwing else 1 << table.cut
            unseen = chance.sample([card for card in range(52) if not known >> card & 1], 9)
            table.hand[other] = mask_of(unseen[: size(table.hand[other])])
            table.deck_key += 1
            if table.kept[other]:
                table.kept[other], table.thrown[other] = (
                    shown | table.hand[other],
                    mask_of(unseen[6:8]),
                )
            if session.throwing:
                table.cut = unseen[8]
            changed += table.hand[other] != truth["hand"][other]
            assert decision() == before
            for field in ("hand", "kept", "thrown", "cut", "deck_key"):
                table[field] = truth[field]
            session.ask(agent)
    assert changed > 40
