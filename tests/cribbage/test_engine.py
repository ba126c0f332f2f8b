import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import smallwits
from smallwits.cribbage import Cribbage
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.play.session import Session
from smallwits.cribbage.rules.cards import card_name, mask_of, names, size
from smallwits.cribbage.rules.engine import State, match_points
from smallwits.cribbage.rules.simulate import keys_for
from smallwits.training.job import learner_for
from tests.cribbage import plain
from tests.cribbage.states import DEALER, PONE, after_the_throw, play


@given(st.integers(0, 2**32))
@pytest.mark.slow
def test_a_whole_game_equals_the_plain_rules(seed):
    session, rng, scores = Session(keys_for(seed)), random.Random(seed), [0, 0]
    state = session.state

    def choose(seat, legal):
        view = session.view()
        assert (state.turn, list(view.legal)) == (seat, legal)
        assert (view.score, view.opponent_score) == (scores[seat], scores[1 - seat])
        session.peg(card := rng.choice(legal))
        return card

    while max(scores) < 121:
        assert not session.in_deal and not session.over
        session.deal()
        assert len({*names(state.hand[0]), *names(state.hand[1]), card_name(state.cut)}) == 13
        for _ in range(2):
            session.throw(rng.sample(session.view().hand, 2))
        kept, crib = [names(hand) for hand in state.kept], names(state.thrown.sum())
        dealer = (state.deals - 1) % 2
        for seat, points in plain.deal_scores(kept, crib, card_name(state.cut), dealer, choose):
            scores[seat] += points
            if scores[seat] >= 121:
                break
    assert session.over
    assert state.score.tolist() == scores


def test_a_run_that_makes_31_scores_5_and_no_go_follows():
    session = after_the_throw("Kc 5h 3c Qd Ac Ad", "9d 4s Qs Qh 2c 2d", "8s")
    assert play(session, "Kc 9d 5h 4s 3c").state.score.tolist() == [0, 5]
    assert (session.state.turn, session.view().count) == (DEALER, 0)


def test_the_player_who_did_not_lay_the_last_card_leads():
    session = play(after_the_throw("Kc Kd 7c 8c Ac Ad", "Qs 9d 9h 9s 2c 2d", "8s"), "Kc Qs Kd")
    assert (session.state.score.tolist(), session.state.turn) == ([0, 1], DEALER)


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
    assert session.state.score[PONE] >= 121 > session.state.score[DEALER]


@pytest.mark.parametrize(("loser", "stake"), [(60, 3), (61, 2), (90, 2), (91, 1)])
def test_skunk_lines(loser, stake):
    state = State.zeros()
    state.score[:] = 121, loser
    assert match_points(state) == stake
    state.score[:] = loser, 125
    assert match_points(state) == -stake


def test_after_a_go_greedy_values_31_at_one():
    session = after_the_throw("5c 8c Kc Kd Ac Ad", "6d 3d 9h 3s 2c 2d", "7s")
    view = play(session, "5c 6d 8c 3d").view()
    assert (view.count, view.legal) == (22, ("3s", "9h"))
    greedy = smallwits.load_agent("greedy")
    lucks = (view.seen._replace(luck=luck) for luck in range(20))
    assert {greedy.peg(view.of(obs)) for obs in lucks} == {"3s"}


@pytest.mark.parametrize("name", [*BUILT_IN, "regressor", "peg_net"])
def test_changing_hidden_cards_never_changes_a_decision(name):
    agent = (
        smallwits.load_agent(name, Cribbage())
        if name in BUILT_IN
        else learner_for("game=cribbage", f"model={name}").agent()
    )
    session, rng, changed = Session(keys_for(1)), random.Random(0), 0
    state = session.state

    def decision():
        view = session.view()
        return view, agent.keep(view) if session.throwing else agent.peg(view)

    while not session.over:
        session.deal()
        while session.in_deal:
            me, other, truth = state.turn, 1 - state.turn, state.copy()
            before, shown = decision(), state.kept[other] & ~state.hand[other]
            known = state.hand[me] | state.kept[me] | state.thrown[me] | shown
            known |= 0 if session.throwing else 1 << state.cut
            unseen = rng.sample([card for card in range(52) if not known >> card & 1], 9)
            state.hand[other] = mask_of(unseen[: size(state.hand[other])])
            state.deck_key += 1
            if state.kept[other]:
                state.kept[other], state.thrown[other] = (
                    shown | state.hand[other],
                    mask_of(unseen[6:8]),
                )
            if session.throwing:
                state.cut = unseen[8]
            changed += state.hand[other] != truth["hand"][other]
            assert decision() == before
            for field in ("hand", "kept", "thrown", "cut", "deck_key"):
                state[field] = truth[field]
            session.ask(agent)
    assert changed > 40
