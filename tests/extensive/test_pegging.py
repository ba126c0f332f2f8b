"""Pegging, against whole games of cribbage and against the general walk."""

import random
import re
import time
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import torch

import smallwits
from smallwits.core.errors import UserError
from smallwits.cribbage import Policy, View
from smallwits.cribbage.builtin import BUILT_IN
from smallwits.cribbage.rules import engine
from smallwits.cribbage.rules.cards import four, mask_of, nth, size
from smallwits.cribbage.rules.events import EventKind
from smallwits.cribbage.rules.observations import observation_at
from smallwits.cribbage.rules.pile import playable
from smallwits.games.pegging import Pegging
from smallwits.games.pegging.agents import observations
from smallwits.games.pegging.form import PeggingForm
from smallwits.games.pegging.hands import hand_of
from smallwits.solvers import limits
from smallwits.solvers.extensive.large import large_form_of
from smallwits.solvers.extensive.moves import random_plies
from smallwits.solvers.extensive.sequence_form import MatrixForm, best_response
from smallwits.solvers.extensive.solution import sequence_form_of
from smallwits.training.job import learner_for
from tests.extensive.large import Scrambled, both_ways

SLOW = pytest.mark.slow


class Walked(Pegging):
    """A subclass is solved by the general walk."""


class Highest(Policy):
    def keep(self, view):
        return view.hand[:4]

    def peg(self, view):
        return view.legal[-1]


def decisions(game, games):
    return torch.cat([it.states[it.going & (it.players != 0)] for it in random_plies(game, games)])


def row_of(game, state):
    return game.observe(state)[0].tolist()


def ranks(cards):
    return [card[0] for card in cards]


def test_it_is_the_play_of_a_whole_game_and_a_policy_is_shown_the_same():
    game, whole, draws = Pegging(), engine.State.zeros(), random.Random(0)
    for deal in range(100):
        engine.start_game(whole, np.uint64(deal), np.uint64(0))
        engine.deal(whole, 0, 0)
        state = game.initial(1, "cpu")
        for _ in range(2):
            engine.keep(whole, kept := mask_of(four(whole.hand[whole.turn])))
            state = game.step(state, torch.tensor([hand_of([it // 4 for it in four(kept)])]))
        while whole.phase == engine.PEGGING:
            real, shown = map(
                View.of, (engine.observe(whole), observation_at(observations(state), 0))
            )
            for field in ("hand", "legal", "pile", "played", "opponent_played", "own_played"):
                assert ranks(getattr(shown, field)) == ranks(getattr(real, field))
            assert (shown.count, shown.dealer) == (real.count, real.dealer)
            assert shown.seen.opponent_passed == real.seen.opponent_passed
            cards = [*shown.hand, *shown.played, *shown.thrown, shown.cut]
            assert len(cards) == len(set(cards)) and len(shown.thrown) == 2
            legal = playable(whole.hand[whole.turn], whole.total)
            engine.peg(whole, card := nth(legal, draws.randrange(size(legal))))
            state = game.step(state, torch.tensor([card // 4]))
        pegged = EventKind.CARD.value, EventKind.LAST_CARD.value
        events = [it for it in whole.events[: whole.event_count] if it.kind in pegged]
        assert game.finished(state)
        assert game.outcome(state) == sum(it.points * (2 * it.seat - 1) for it in events)


def test_hands_are_dealt_as_from_one_deck():
    game, deck = Pegging(2), [card // 4 for card in range(52)]
    state = game.step(game.initial(1, "cpu"), torch.tensor([hand_of([0, 0])]))
    for given, cards in ((game.initial(1, "cpu"), deck), (state, deck[2:])):
        counts, (hands, chances) = Counter(map(hand_of, combinations(cards, 2))), game.chance(given)
        expected = [counts[hand] / counts.total() for hand in hands[0].tolist()]
        assert chances[0].tolist() == pytest.approx(expected)


def test_what_a_player_is_shown_does_not_depend_on_the_other_hand():
    game = Pegging()
    state = decisions(game, 200)
    example = game.masked(state)
    assert (example != state).any(1).float().mean() > 0.7
    for rule in (game.observe, game.cells, game.legal_moves):
        assert torch.equal(rule(example), rule(state))
    for row in example[::20, None]:
        assert torch.equal(game.parse(row_of(game, row)), row)


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2",
        "0,0,0,0,13",
        "0,1,2,13",
        "1,2,3,4,5",
        "9,9,9,9,22,22",
        "x",
        "3,4,12,22,-1,-1,-1,-1,-1,-1,-1,9",
    ],
)
def test_an_impossible_position_is_refused(text):
    with pytest.raises(UserError, match="give the mover's observation"):
        Pegging().parse(text)


def test_the_audit_agrees_with_the_general_walk_with_two_cards(monkeypatch):
    game = Walked(2)
    own, general = both_ways(monkeypatch, Scrambled(game, 0), PeggingForm(game))
    for ours, theirs in zip(own.seats.values(), general.seats.values(), strict=True):
        assert ours.worst == pytest.approx(theirs.worst, abs=1e-12)
    assert general.solution.graph.stake == game.stake


@SLOW
def test_the_best_responses_agree_with_the_general_walk_with_three_cards(monkeypatch):
    monkeypatch.setattr(limits, "MAX_HISTORIES", 30_000_000)
    form, game = sequence_form_of(Walked(3)), Pegging(3)
    assert isinstance(form, MatrixForm) and form.graph.stake == game.stake
    state, agent = form.graph.states(form.graph.examples), Scrambled(game, 0)
    policy = agent.policy(state)[game.legal_moves(state)].numpy()
    for seat in smallwits.audit(agent).seats.values():
        gain, _ = best_response(form, -seat.sign, form.of_seat(seat.sign, policy))
        assert seat.worst == pytest.approx(-gain, abs=1e-11)


@pytest.mark.parametrize(
    ("cards", "counts"),
    [(2, [78, 1014]), (3, [13_624, 231_832]), pytest.param(4, [6_051_590, 39_315_213], marks=SLOW)],
)
def test_the_choices_number_as_many_as_are_known(cards, counts):
    form = PeggingForm(Pegging(cards))
    assert [len(it.parents) for it in form.treeplexes.values()] == counts
    endings, most = form.endings, abs(form.last_points).max((1, 2))[form.pile_numbers]
    at = np.flatnonzero(abs(endings.nets) + most >= form.game.stake)  # Any that could reach it.
    last = (endings.played[at] - 1) % 4
    own, others = (endings.sides[endings.rows[at, seat]] >= 0 for seat in (last, 1 - last))
    leads = ((1 - 2 * last) * endings.nets[at])[:, None, None] + form.last_points[
        form.pile_numbers[at]
    ]
    assert abs(leads[own[:, :, None] & others[:, None]]).max() == form.game.stake


def test_each_example_is_a_real_position_of_its_own_information_state():
    form = large_form_of(game := Pegging(3))
    for sign, treeplex in form.treeplexes.items():
        state = form.examples(sign, numbers := np.arange(0, len(treeplex.parents), 997))
        assert (form.numbers(sign, state) == numbers).all()
        assert torch.equal(
            torch.cat([game.parse(row_of(game, it)) for it in state[:, None]]), state
        )


@pytest.mark.parametrize("name", ["random", "greedy", "heuristic"])
def test_a_built_in_rule_is_audited_by_the_odds_of_its_own_draws(name):
    game, draws = Pegging(), 1500
    state = decisions(game, 10)
    asked = observations(state).repeat(draws)
    asked["luck"] = np.random.default_rng(0).integers(2**53, size=len(asked))
    laid = torch.from_numpy(BUILT_IN[name](None).cards(asked) // 4).view(-1, draws, 1)
    shares, odds = (
        (laid == torch.arange(13)).double().mean(1),
        smallwits.load_agent(name, game).policy(state),
    )
    assert torch.equal(shares > 0, odds > 0) and (shares - odds).abs().max() < 0.05


def test_a_cribbage_policy_gets_the_figure_of_the_same_rule_as_a_function():
    agents = (
        smallwits.as_agent(it, Pegging(2)) for it in (Highest(), lambda it: it.legal_moves[-1])
    )
    assert smallwits.audit(next(agents)).nash_conv == smallwits.audit(next(agents)).nash_conv > 0


def test_a_policy_that_draws_its_card_gets_no_figure_and_an_illegal_card_is_named():
    class Drawn(Highest):
        def peg(self, view):
            return random.choice(view.legal)

    class Cheat(Highest):
        def peg(self, view):
            return "Ks"

    assert smallwits.audit(smallwits.as_agent(Drawn(), Pegging(2))).varies
    with pytest.raises(UserError, match=r"Cheat\.peg gave 'Ks'.*not in the hand"):
        smallwits.audit(smallwits.as_agent(Cheat(), Pegging(2)))


def test_cfr_brackets_the_linear_programs_value_and_its_table_plays_as_it_is_audited(tmp_path):
    run = smallwits.train("game=pegging", "game.cards=2", folder=tmp_path, quiet=True)
    table = smallwits.load_agent(run)
    result, exact = smallwits.audit(table), smallwits.audit(Scrambled(Walked(2), 0)).game_value
    assert result.seats["X"].worst <= exact <= -result.seats["O"].worst and result.nash_conv < 1e-4
    asked = smallwits.audit(type("Asked", (type(table),), {})(**vars(table)))
    assert asked.nash_conv == pytest.approx(result.nash_conv, abs=1e-12)


def test_a_table_that_was_edited_is_judged_as_it_plays():
    table = learner_for("game=pegging", "game.cards=2").agent()
    before = smallwits.audit(table).nash_conv
    for own in table.policies.values():
        own[1:] *= 0.9995
    assert smallwits.audit(table).nash_conv == pytest.approx(before, abs=1e-12)
    table.policies[1][:] = 0
    with pytest.raises(UserError, match="must be a distribution"):
        smallwits.audit(table)


def test_a_game_that_was_given_other_rules_is_audited_by_them():
    game = Pegging(2)
    usual = smallwits.audit(smallwits.load_agent("greedy", game)).seats["X"].worst
    game.outcome = lambda state: Pegging.outcome(game, state) / 2
    assert smallwits.audit(smallwits.load_agent("greedy", game)).seats["X"].worst == pytest.approx(
        usual / 2
    )


def test_a_slow_policy_meets_the_time_limit():
    class Slow(Highest):
        def peg(self, view):
            time.sleep(60)

    with pytest.raises(UserError, match="gave no answer within"):
        smallwits.analyze(smallwits.as_agent(Slow(), Pegging(2), move_seconds=0.05))


def test_a_person_types_ranks_and_never_the_moves_numbers(cli):
    out = cli("play", "game=pegging", "game.cards=2", "seed=1", typed="0\n12\nquit\n").out
    held, offered = re.search(r"holding (.*)\nYour move, (.*?):", out).groups()
    assert set(offered.split(" or ")) == set(held.split()) and out.count("not a legal move") == 2


def test_perfect_is_refused_with_the_way_to_get_it(refusal):
    assert "learner=cfr" in refusal("evaluate", "game=pegging", "agent=perfect")


def test_evaluate_says_what_the_game_leaves_out(cli, tmp_path):
    out = cli("evaluate", "game=pegging", "game.cards=2", "games=100", "hydra.run.dir=run").out
    for text in (out, (tmp_path / "run/audit.html").read_text()):
        assert "leaves out the throw" in " ".join(text.split()) and "nan" not in text
