from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

import smallwits
from smallwits.cribbage import match, rank_throws
from smallwits.cribbage.expert import build
from smallwits.cribbage.expert.book import new_book, shipped_book
from smallwits.cribbage.expert.keeps import hand_chances
from smallwits.cribbage.play import situations
from smallwits.cribbage.play.advice import rank_choices
from smallwits.cribbage.policies.peg_rules import _greedy_value
from smallwits.cribbage.rules.cards import mask_of, parse_cards
from smallwits.cribbage.rules.engine import GOAL, PEGGING, Event, look, new_table, peg
from smallwits.cribbage.rules.pile import playable
from smallwits.cribbage.rules.show import rank_set, show_items, show_points


@pytest.fixture(scope="module")
def expert():
    return smallwits.load_agent("expert_vs_greedy")


def cards_of(mask):
    return [card for card in range(52) if mask >> card & 1]


class BruteForce:
    """Every hand that Greedy may hold, each on a table of its own, played out by the engine."""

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
            theirs, table = mask_of([*shown, *holdings[0]]), new_table()
            table.kept[[self.seat, 1 - self.seat]] = mask_of(self.kept), theirs
            table.hand[:], table.cut, table.phase, table.turn = table.kept, self.cut, PEGGING, 1
            table.thrown[0] = mask_of(self.kept)  # Any crib: it is not counted here.
            weight = len(holdings) * self.book.keep_rates[self.dealer, rank_set(theirs)]
            for card in played:
                ours = card in self.kept
                weight *= ours == (table.turn == self.seat) and (ours or self.greedy(table)[card])
                if weight:
                    peg(table, card)
            if weight and table.turn == self.seat:
                table.score[[self.seat, 1 - self.seat]], table.event_count = scores, 0
                yield table, weight

    def greedy(self, table):
        seen = look(table)
        values = {c: _greedy_value(seen, c) for c in cards_of(playable(seen.hand, table.total))}
        best = [card for card, value in values.items() if value == max(values.values())]
        return Counter({card: 1 / len(best) for card in best})

    def after(self, worlds, card, scores):
        """The summed worth of laying the card. Worlds that look alike must get the same choices."""
        total, alike, waiting = 0, defaultdict(list), [(t, w, card) for t, w in worlds]
        while waiting:
            before, weight, card = waiting.pop()
            table = np.array([before]).view(np.recarray)[0]
            peg(table, card)
            if table.phase != PEGGING:
                total += weight * self.ending(table, scores)
            elif table.turn == self.seat:
                ranks = tuple((table.played >> 6 * back & 63) + 3 >> 2 for back in range(8))
                alike[ranks, table.total].append((table, weight))
            else:
                waiting += [(table, weight * p, c) for c, p in self.greedy(table).items()]
        for group in alike.values():
            legal = cards_of(playable(group[0][0].hand[self.seat], group[0][0].total))
            total += max((self.after(group, c, scores) for c in legal), key=lambda w: w.real)
        return total

    def ending(self, table, scores):
        scores = dict(zip((self.seat, 1 - self.seat), scores, strict=True))
        events = table.events[: table.event_count]
        gains = [(e["seat"], e["points"]) for e in events if e["kind"] < Event.HAND]
        for seat in (1, 0):  # The expert cannot know the opponent's suits.
            items = show_items(table.kept[seat], self.cut, False)
            gains.append((seat, sum(items if seat == self.seat else items[:3])))
        for seat, points in gains:
            if max(scores.values()) < GOAL:
                scores[seat] = min(GOAL, scores[seat] + points)
        return self.book.before_crib[self.dealer, scores[self.seat], scores[1 - self.seat]]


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
    seen = situations.pegging(hand, dealer, "3s", played, "Qh 9c")
    seen = seen._replace(score=scores[0], opponent_score=scores[1])
    force = BruteForce(expert.book, parse_cards(hand), parse_cards("Qh 9c"), seen.cut, dealer)
    worlds = list(force.worlds(parse_cards(played), scores))
    mass = sum(weight for _, weight in worlds)
    for advice in rank_choices(seen, expert):
        worth = force.after(worlds, advice.choice, scores) / mass
        assert (advice.match_points, advice.win_chance) == pytest.approx(
            (worth.real, worth.imag), abs=1e-4
        )


@pytest.mark.parametrize("name", ["expert", "expert_vs_greedy"])
def test_a_play_that_the_model_did_not_expect_does_not_break_it(name):
    # The opponent passes up fifteen with a five, which it then shows, and later pairs nothing.
    seen = situations.pegging("Kc Kd 2c 3c", False, "9s", "Kc As 2c 5h", None)
    ranked = rank_choices(seen, smallwits.load_agent(name))
    assert {advice.cards for advice in ranked} == {"Kd", "3c"}
    assert all(0.2 < advice.win_chance < 0.8 for advice in ranked)


def test_the_shipped_openings_are_what_a_rebuild_finds():
    for opponent in ("greedy", "sound"):
        book, shipped = new_book(opponent), shipped_book(opponent)
        book.keep_rates[:] = shipped.keep_rates
        for keep in (0, 700, 1500):
            build._search_keep(book, build.Expert(book, to_the_score=False), keep)
            assert (book.regrets[:, keep] == shipped.regrets[:, keep]).all()
            assert book.mean_pegging[:, keep] == pytest.approx(shipped.mean_pegging[:, keep])


def test_worths_follow_from_the_deals_and_the_order_of_counting():
    # In this one deal pone pegs 1, then the dealer scores 40 at once.
    deal = np.array([new_table()])
    deal["event_count"], deal["events"]["seat"][0, :2] = 2, (1, 0)
    deal["events"]["points"][0, :2] = 1, 40
    as_pone, as_dealer = build.score_worths(deal, deal)
    assert (as_pone[120, 120], as_dealer[120, 120]) == (1 + 1j, -1)
    assert [as_dealer[100, loser] for loser in (59, 60, 89, 90)] == [3 + 1j, 2 + 1j, 2 + 1j, 1 + 1j]
    assert as_pone[81, 79] == 1 + 1j


def test_a_keeps_hand_and_crib_are_those_of_every_cut_and_throw(expert):
    dealt, kept = (mask_of(parse_cards(cards)) for cards in ("5h 6h 7h Jh 5c Jd", "5h 6h 7h Jh"))
    unseen = cards_of(2**52 - 1 & ~dealt)
    hand_chances(kept, dealt, chances := np.empty(30))
    counts = np.bincount([show_points(kept, cut, False) for cut in unseen], minlength=30)
    assert chances == pytest.approx(counts / 46)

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
    seen, throws = situations.throwing(hand, dealer=True), rank_throws(hand, True, expert)
    usual, at_the_end = (
        rank_choices(seen._replace(score=ours, opponent_score=theirs), expert)[0].cards
        for ours, theirs in ((0, 0), (118, 117))
    )
    # Pone counts first, so only the pegging can save the dealer.
    pegging = {throw.throw: throw.pegging for throw in throws}
    total = {throw.throw: throw.total for throw in throws}
    assert pegging[at_the_end] > pegging[usual]
    assert total[at_the_end] < total[usual] - 1


def test_it_beats_greedy_by_about_what_its_book_expects(expert):
    result = match(expert, smallwits.load_agent("greedy"), 600, seed=3)
    assert result.conf > 0.5
    assert result.net == pytest.approx(expert.book.worths[:, 0, 0].real.mean(), abs=0.12)
