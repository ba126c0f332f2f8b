from itertools import product

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smallwits.cribbage import score_hand, score_play
from smallwits.cribbage.rules.cards import parse_cards
from smallwits.cribbage.rules.show import show_points
from tests.cribbage import plain

# How many deals score 0, 1, ... 29. The counts for hands are from Steven Lumetta's table.
HANDS = """1009008 99792 2813796 505008 2855676 697508 1800268 751324 1137236 361224 388740 51680
317340 19656 90100 9168 58248 11196 2708 0 8068 2496 444 356 3680 0 0 0 76 4"""
CRIBS = """1022208 99792 2839800 508908 2868960 703496 1787176 755320 1118336 358368 378240 43880
310956 16548 88132 9072 57288 11196 2264 0 7828 2472 444 356 3680 0 0 0 76 4"""


@numba.njit
def count_scores(crib):
    counts = np.zeros(30, np.int64)
    for a in range(52):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    hand = 1 << a | 1 << b | 1 << c | 1 << d
                    for cut in range(52):
                        if not hand >> cut & 1:
                            counts[show_points(hand, cut, crib)] += 1
    return counts


def test_all_12_994_800_hands_and_cribs_give_the_exact_counts():
    for crib, expected in ((False, HANDS), (True, CRIBS)):
        assert count_scores(crib).tolist() == list(map(int, expected.split()))


@given(st.permutations(plain.DECK[:28]), st.integers(1, 8))
def test_pegging_equals_a_plain_scorer(cards, length):
    for end in range(1, length + 1):
        if plain.pips(cards[:end]) <= 31:
            assert score_play(cards[:end]) == plain.peg_score(cards[:end])


@pytest.mark.parametrize(
    ("cards", "points"),
    [
        ("Kc 9d 5h 4s 3c", 5),
        ("Ac 2c 3c 4c 5c 6c 7c", 7),
        ("7c 7d 7h 7s", 12),
        ("Qc Kd Ah", 0),
        ("3c 4c 3d 2c", 3),
    ],
)
def test_known_plays(cards, points):
    assert score_play(cards) == points


def test_a_cut_jack_is_not_nobs():
    assert score_hand("2c 4d 6h 8s", cut="Jh") == 0


def test_four_card_flush_does_not_count_in_the_crib():
    assert score_hand("2h 4h 6h 8h", cut="Ks", crib=False) == 4
    assert score_hand("2h 4h 6h 8h", cut="Ks", crib=True) == 0


@pytest.mark.parametrize(
    "hand",
    [
        "5h 5d 5s Tc",
        "5H5D5S10C",
        "5♥ 5♦ 5♠ 10♣",
        "5♥️5♦️5♠️t♧",
        " 5h, 5d,5s;tc ",
        ["5h", "5d", "5s", "10c"],
    ],
)
def test_cards_may_be_typed_as_people_type_them(hand):
    assert score_hand(hand, cut="5c") == 28


@pytest.mark.parametrize(
    ("hand", "cut", "words"),
    [
        ("stats", "5c", "'st' is not a card"),
        ("5h 5H 6d 7d", "5c", "5h is given twice"),
        ("5h 5c 6d 7d", "5c", "5c is given twice"),
        ("5h 6d 7d", "5c", "must be 4 cards, not 3"),
        ("1h 5d 6d 7d", "5c", "'1h' is not a card"),
        ("5h 5d 6d 7", "5c", "'7' is not a card"),
        ("5h 5d 6d 7d", "5c 8c", "must be 1 card"),
    ],
)
def test_bad_cards_are_a_value_error(hand, cut, words):
    with pytest.raises(ValueError, match=words):
        score_hand(hand, cut=cut)


@pytest.mark.parametrize("cards", ["", "Kc Kd Kh 2c"])
def test_an_impossible_count_is_a_value_error(cards):
    with pytest.raises(ValueError, match="count"):
        score_play(cards)


def test_cards_may_be_joined_by_dashes():
    assert parse_cards("AH-2D-3C-4S-5H-10D") == parse_cards("Ah 2d 3c 4s 5h Td")


def test_ranks_alone_score_as_they_would_with_the_least_lucky_suits():
    for *hand, cut in list(product("5JQ", repeat=5))[::4]:
        ranks = [*hand, cut]
        if max(map(ranks.count, ranks)) > 4:
            continue
        dealt = (
            [r + s for r, s in zip(ranks, suits, strict=True)]
            for suits in product("cdhs", repeat=5)
        )
        least = min(score_hand(cards[:4], cards[4]) for cards in dealt if len(set(cards)) == 5)
        with pytest.warns(UserWarning, match="no flush"):
            assert score_hand(" ".join(hand), cut) == least
