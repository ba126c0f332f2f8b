from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

import smallwits
from smallwits.cribbage import match, rank_throws
from smallwits.cribbage.expert import build
from smallwits.cribbage.expert.book import blank_book, book_path, shipped_book, to_bytes
from smallwits.cribbage.expert.keeps import hand_probabilities
from smallwits.cribbage.expert.opponent_model import OPPONENT_MODELS
from smallwits.cribbage.expert.values import Value
from smallwits.cribbage.play import situations
from smallwits.cribbage.play.advice import rank_choices
from smallwits.cribbage.policies.peg_rules import _greedy_value
from smallwits.cribbage.rules.cards import mask_of, parse_cards
from smallwits.cribbage.rules.engine import GOAL, PEGGING, State, observe, peg
from smallwits.cribbage.rules.events import EventKind
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import rank_set, show_items, show_points


@pytest.fixture(scope="module")
def expert():
    return smallwits.load_agent("expert_vs_greedy")


def cards_of(mask):
    return [card for card in range(52) if mask >> card & 1]


def match_points(value):
    return Value(*value).match_points


class BruteForce:
    """A reference for the search: the engine plays out every hand that Greedy may hold."""

    def __init__(self, book, kept, thrown, cut, dealer):
        self.book, self.kept, self.thrown, self.cut = book, kept, thrown, cut
        self.dealer, self.seat = int(dealer), int(not dealer)

    def worlds(self, played, scores):
        shown = [card for card in played if card not in self.kept]
        unseen = sorted(set(range(52)) - {*self.kept, *self.thrown, self.cut, *shown})
        by_ranks = defaultdict(list)
        for hidden in combinations(unseen, 4 - len(shown)):
            by_ranks[tuple(card // 4 for card in hidden)].append(hidden)
        for holdings in by_ranks.values():
            theirs, state = mask_of([*shown, *holdings[0]]), State.zeros()
            state.kept[[self.seat, 1 - self.seat]] = mask_of(self.kept), theirs
            state.hand[:], state.cut, state.phase, state.turn = state.kept, self.cut, PEGGING, 1
            # The crib is not counted here, so any cards will do.
            state.thrown[0] = mask_of(self.kept)
            weight = len(holdings) * self.book.keep_rates[self.dealer, rank_set(theirs)]
            for card in played:
                ours = card in self.kept
                weight *= ours == (state.turn == self.seat) and (ours or self.greedy(state)[card])
                if weight:
                    peg(state, card)
            if weight and state.turn == self.seat:
                state.score[[self.seat, 1 - self.seat]], state.event_count = scores, 0
                yield state, weight

    def greedy(self, state):
        obs = observe(state)
        values = {c: _greedy_value(obs, c) for c in cards_of(playable(obs.hand, state.total))}
        best = [card for card, value in values.items() if value == max(values.values())]
        return Counter({card: 1 / len(best) for card in best})

    def after(self, worlds, card, scores):
        """The summed value of laying the card. Worlds that we cannot tell apart share choices."""
        total, alike, waiting = 0, defaultdict(list), [(t, w, card) for t, w in worlds]
        while waiting:
            before, weight, card = waiting.pop()
            state = State.copy_of(before)
            peg(state, card)
            if state.phase != PEGGING:
                total += weight * self.ending(state, scores)
            elif state.turn == self.seat:
                ranks = tuple((state.played >> 6 * back & 63) + 3 >> 2 for back in range(8))
                alike[ranks, state.total].append((state, weight))
            else:
                waiting += [(state, weight * p, c) for c, p in self.greedy(state).items()]
        for group in alike.values():
            legal = cards_of(playable(group[0][0].hand[self.seat], group[0][0].total))
            total += max((self.after(group, c, scores) for c in legal), key=match_points)
        return total

    def ending(self, state, scores):
        scores = dict(zip((self.seat, 1 - self.seat), scores, strict=True))
        events = state.events[: state.event_count]
        gains = [(e["seat"], e["points"]) for e in events if e["kind"] < EventKind.HAND]
        for seat in (1, 0):  # The expert cannot know the opponent's suits.
            items = show_items(state.kept[seat], self.cut, False)
            gains.append((seat, sum(items if seat == self.seat else items[:3])))
        for seat, points in gains:
            if max(scores.values()) < GOAL:
                scores[seat] = min(GOAL, scores[seat] + points)
        value = self.book.before_crib[self.dealer, scores[self.seat], scores[1 - self.seat]]
        return np.array(value.tolist())


@pytest.mark.parametrize(
    ("hand", "dealer", "played", "scores"),
    [
        ("Ah 4c 7d 9s", False, "4c Td 7d 8h", (40, 55)),
        ("2c 3d 6h Js", True, "Kh Js 8c", (113, 116)),
        ("2c 3d 6h Js", True, "Kh Js 8c 3d 5s", (113, 116)),
        ("Ac 2d 9h Qs", False, "Qs Kd 9h", (88, 112)),
        ("5c 5d 6h 7s", False, "7s 8d 6h Kc", (117, 119)),
    ],
)
def test_on_small_endings_the_search_equals_brute_force(expert, hand, dealer, played, scores):
    obs = situations.pegging(hand, dealer, "3s", played, "Qh 9c")
    obs = obs._replace(score=scores[0], opponent_score=scores[1])
    force = BruteForce(expert.book, parse_cards(hand), parse_cards("Qh 9c"), obs.cut, dealer)
    worlds = list(force.worlds(parse_cards(played), scores))
    mass = sum(weight for _, weight in worlds)
    for advice in rank_choices(obs, expert):
        value = force.after(worlds, advice.choice, scores) / mass
        assert (advice.match_points, advice.win_probability) == pytest.approx(
            tuple(value), abs=1e-4
        )


@pytest.mark.parametrize("name", ["expert", "expert_vs_greedy"])
def test_a_play_that_the_model_did_not_expect_does_not_break_it(name):
    # The opponent declines a fifteen although it holds a five, which the model thinks unlikely.
    obs = situations.pegging("Kc Kd 2c 3c", False, "9s", "Kc As 2c 5h", None)
    ranked = rank_choices(obs, smallwits.load_agent(name))
    assert {advice.cards for advice in ranked} == {"Kd", "3c"}
    assert all(0.2 < advice.win_probability < 0.8 for advice in ranked)


def test_the_shipped_openings_are_what_a_rebuild_finds():
    for opponent in ("greedy", "sound"):
        book, shipped = blank_book(opponent), shipped_book(opponent)
        book.keep_rates[:] = shipped.keep_rates
        for keep in (0, 700, 1500):
            build._search_keep(book, build.Expert(book, to_the_score=False), keep)
            assert (book.regrets[:, keep] == shipped.regrets[:, keep]).all()
            assert book.mean_pegging[:, keep] == pytest.approx(shipped.mean_pegging[:, keep])


@pytest.mark.parametrize("opponent", OPPONENT_MODELS)
def test_a_saved_book_has_the_shipped_files_arrays(opponent, tmp_path):
    book_path(opponent, tmp_path).write_bytes(to_bytes(shipped_book(opponent)))
    with np.load(book_path(opponent)) as shipped, np.load(book_path(opponent, tmp_path)) as saved:
        assert saved.files == shipped.files
        for name in shipped:
            np.testing.assert_array_equal(saved[name], shipped[name], strict=True)


def test_values_follow_from_the_deals_and_the_order_of_counting():
    # In this one deal pone pegs 1, then the dealer scores 40 at once.
    deal = np.array([State.zeros()])
    deal["event_count"], deal["events"]["seat"][0, :2] = 2, (1, 0)
    deal["events"]["points"][0, :2] = 1, 40
    as_pone, as_dealer = build.score_values(deal, deal)
    assert (as_pone[120, 120].tolist(), as_dealer[120, 120].tolist()) == (Value(1, 1), Value(-1, 0))
    assert as_dealer[100, [59, 60, 89, 90]].tolist() == [Value(stake, 1) for stake in (3, 2, 2, 1)]
    assert as_pone[81, 79].tolist() == Value(1, 1)


def test_a_keeps_hand_and_crib_are_those_of_every_cut_and_throw(expert):
    dealt, kept = (mask_of(parse_cards(cards)) for cards in ("5h 6h 7h Jh 5c Jd", "5h 6h 7h Jh"))
    unseen = cards_of(2**52 - 1 & ~dealt)
    hand_probabilities(kept, dealt, probabilities := np.empty(30))
    counts = np.bincount([show_points(kept, cut, False) for cut in unseen], minlength=30)
    assert probabilities == pytest.approx(counts / 46)

    pairs = {ranks: i for i, ranks in enumerate((a, b) for a in range(13) for b in range(a, 13))}
    throws = list(combinations(unseen, 2))
    rates = [expert.book.throw_rates[1, pairs[a // 4, b // 4]] for a, b in throws]
    cribs = [
        np.mean([show_points(dealt ^ kept | mask_of(two), c, True) for c in unseen if c not in two])
        for two in throws
    ]
    mean, _ = expert.crib_and_pegging(dealt, kept, dealer=True)
    assert mean == pytest.approx(np.average(cribs, weights=rates), abs=0.05)


def test_near_the_end_it_keeps_for_the_order_of_counting(expert):
    hand = "Ac 2d 4h 5s 5c Kd"
    obs, throws = situations.throwing(hand, dealer=True), rank_throws(hand, True, expert)
    usual, at_the_end = (
        rank_choices(obs._replace(score=ours, opponent_score=theirs), expert)[0].cards
        for ours, theirs in ((0, 0), (118, 117))
    )
    # Pone counts first, so only the pegging can save the dealer.
    pegging = {throw.throw: throw.pegging for throw in throws}
    total = {throw.throw: throw.total for throw in throws}
    assert pegging[at_the_end] > pegging[usual]
    assert total[at_the_end] < total[usual] - 1


@pytest.mark.slow
def test_it_beats_greedy_by_about_what_its_book_expects(expert):
    result = match(expert, smallwits.load_agent("greedy"), 600, seed=3)
    assert result.conf > 0.5
    assert result.net == pytest.approx(expert.book.values["match_points"][:, 0, 0].mean(), abs=0.12)
