"""A slow, independent implementation of cribbage's rules, to test the engine against."""

from itertools import combinations

RANKS = "A23456789TJQK"
DECK = [rank + suit for rank in RANKS for suit in "cdhs"]


def pips(cards):
    return sum(min(RANKS.index(card[0]) + 1, 10) for card in cards)


def is_run(cards):
    return len(cards) >= 3 and "".join(sorted((c[0] for c in cards), key=RANKS.index)) in RANKS


def peg_score(pile):
    tails = [pile[-length:] for length in range(1, len(pile) + 1)]
    alike = max(len(tail) for tail in tails if len({card[0] for card in tail}) == 1)
    run = max((len(tail) for tail in tails if is_run(tail)), default=0)
    return 2 * (pips(pile) in (15, 31)) + [0, 0, 2, 6, 12][alike] + run


def show_score(hand, cut, crib):
    groups = [group for size in range(2, 6) for group in combinations([*hand, cut], size)]
    runs = [len(group) for group in groups if is_run(group)]
    points = sum(length for length in runs if length == max(runs))
    points += 2 * sum(pips(group) == 15 for group in groups)
    points += 2 * sum(len(group) == 2 and group[0][0] == group[1][0] for group in groups)
    if len({card[1] for card in hand}) == 1:
        points += 5 if cut[1] == hand[0][1] else 0 if crib else 4
    return points + (f"J{cut[1]}" in hand)


def deal_scores(kept, crib, cut, dealer, choose):
    """Yields (seat, points) in the order of counting. `choose(seat, legal)` gives each play."""
    if cut[0] == "J":
        yield dealer, 2
    hands, turn = [list(hand) for hand in kept], 1 - dealer
    while any(hands):
        pile, passes = [], 0
        while passes < 2:
            legal = [card for card in hands[turn] if pips([*pile, card]) <= 31]
            if legal:
                pile.append(choose(turn, legal))
                hands[turn].remove(pile[-1])
                last = turn
                yield turn, peg_score(pile)
            passes = 0 if legal else passes + 1
            turn = 1 - turn
        yield last, int(pips(pile) < 31)
        turn = 1 - last
    for seat in (1 - dealer, dealer):
        yield seat, show_score(kept[seat], cut, False)
    yield dealer, show_score(crib, cut, True)
