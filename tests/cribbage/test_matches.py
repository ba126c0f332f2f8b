import random
from math import hypot
from statistics import fmean, stdev

import numba
import pytest

import smallwits
from smallwits import cribbage
from smallwits.cribbage import Policy, matches
from smallwits.cribbage.policies import strategies
from smallwits.cribbage.policies.keep_rules import mean_over_cuts
from smallwits.cribbage.rules.cards import mask_of, parse_cards
from tests.cribbage import plain


@pytest.fixture(scope="module")
def greedy():
    return smallwits.load_agent("greedy")


@pytest.fixture(scope="module")
def heuristic():
    return smallwits.load_agent("heuristic")


@pytest.mark.slow
def test_greedy_against_greedy_matches_an_independent_engine(greedy):
    def rows(m):
        skunks = m["match/skunk_rate"] + m["match/skunked_rate"]
        doubles = m["match/double_skunk_rate"] + m["match/double_skunked_rate"]
        sources = "dealer_pegging", "pone_pegging", "dealer_hand", "pone_hand", "dealer_crib"
        points = [(m[f"points/agent_{s}"] + m[f"points/opponent_{s}"]) / 2 for s in sources]
        games = m["match/deals_per_game"], m["match/first_dealer_win_rate"]
        return *games, 1 - skunks, skunks - doubles, doubles, *points

    # Figures and standard errors from 2,000,000 games of an engine that agrees with CPSC 474's.
    theirs = 8.8763, 0.5570, 0.8583, 0.1405, 0.00129, 3.741, 2.306, 7.950, 8.039, 4.763
    errors = 0.0007, 0.0004, 0.0003, 0.0003, 0.00003, 0.001, 0.001, 0.0013, 0.0013, 0.001
    batches = [rows(cribbage.match(greedy, greedy, 10_000, seed).metrics()) for seed in range(50)]
    for ours, expected, error in zip(zip(*batches, strict=True), theirs, errors, strict=True):
        assert abs(fmean(ours) - expected) < 4 * hypot(error, stdev(ours) / 50**0.5)


def test_the_standard_error_is_the_spread_between_seeds(greedy):
    opponent = smallwits.load_agent("random", greedy.game)
    results = [cribbage.match(greedy, opponent, 400, seed) for seed in range(200)]
    assert stdev(r.net for r in results) == pytest.approx(
        fmean(r.stderr for r in results), rel=0.15
    )


def test_the_result_depends_on_the_seed_and_not_on_the_threads(monkeypatch, greedy):
    def metrics(threads, seed):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        return cribbage.match(greedy, greedy, 5002, seed).metrics()

    assert metrics(1, 7) == metrics(5, 7) != metrics(5, 8)


def test_a_policy_in_plain_python_plays_the_same_games_as_compiled_code(
    monkeypatch, greedy, heuristic
):
    class Relay(cribbage.Policy):
        keep, peg = heuristic.keep, heuristic.peg

    deal = matches.match_games
    monkeypatch.setattr(matches, "match_games", lambda *it, is_paired: deal(*it, is_paired=True))
    compiled = cribbage.match(heuristic, greedy, 20).metrics()
    assert cribbage.match(Relay(), greedy, 20).metrics() == compiled


def test_a_users_policy_never_meets_a_deal_again():
    class Remembers(Watchful):
        def keep(self, view):
            hands.append(view.hand)
            return super().keep(view)

    hands = []
    cribbage.match(Remembers(), Remembers(), 8)
    assert len(set(hands)) == len(hands) > 100


def test_the_seed_decides_a_users_random_choices(greedy):
    class Draws(Watchful):
        def keep(self, view):
            super().keep(view)
            return random.sample(view.hand, 4)

    first, second = (cribbage.match(Draws(), greedy, 4).metrics() for _ in range(2))
    assert first == second


def test_the_heuristic_beats_greedy_whichever_is_named_first(greedy, heuristic):
    assert cribbage.match(heuristic, greedy, 10_000).conf > 0.4
    assert cribbage.match(greedy, heuristic, 10_000).net < -0.4


@pytest.mark.parametrize(
    ("ranks", "schell"),
    [
        ("55", 9.37),
        ("5J", 7.76),
        ("23", 7.33),
        ("78", 7.63),
        ("AA", 6.02),
        ("9K", 4.03),
        ("TK", 3.88),
    ],
)
def test_greedys_crib_is_a_little_below_michael_schells_figure(ranks, schell):
    low, high = map(plain.RANKS.index, ranks)
    assert 0.05 < schell - strategies.crib_table()[0, low, high] < 0.45


@pytest.mark.parametrize("hand", ["5h 5d 6s Jc Qc Kd", "2h 4h Jh 8h Kh Js"])
def test_the_throws_hands_equal_a_plain_count_over_the_cuts(hand):
    throws = cribbage.rank_throws(hand, dealer=False)
    assert len({throw.throw for throw in throws}) == 15
    for throw in throws:
        cuts = [card for card in plain.DECK if card not in hand]
        shows = [plain.show_score(throw.keep.split(), cut, False) for cut in cuts]
        assert (throw.hand, throw.lowest, throw.highest) == (fmean(shows), min(shows), max(shows))
        quick = mean_over_cuts(mask_of(parse_cards(throw.keep)), mask_of(parse_cards(hand)))
        assert quick == pytest.approx(throw.hand)
        assert throw.crib < 0


class Watchful(Policy):
    def __init__(self):
        self.laid = []

    def keep(self, view):
        self.laid = []
        return view.hand[:4]

    def peg(self, view):
        assert view.own_played == tuple(self.laid)
        self.laid.append(view.legal[-1])
        return view.legal[-1]


def test_a_policy_sees_its_own_cards_in_order_and_its_match_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(matches, "SILENT_SECONDS", 0)
    matches.match(Watchful(), Watchful(), games=4)
    assert "/4 [" in capsys.readouterr().err
