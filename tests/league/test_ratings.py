from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from smallwits.league import ratings as module
from smallwits.league.entrants import Entrant
from smallwits.league.ratings import ELO_PER_LOGIT, ratings
from smallwits.league.referee import Referee, Side


class Coins(Referee):
    """Its agents are their true strengths. Half of the even chances are draws, if `has_draws`."""

    describe = new_server = hosted = None

    def __init__(self, has_draws):
        self.has_draws = has_draws

    def load(self, side):
        return float(side.entrant.name)

    def play(self, one, other, seed, rounds):
        score = expit(one - other)
        draw = min(score, 1 - score) * self.has_draws
        chances = [score - draw / 2, draw, 1 - score - draw / 2]
        random = np.random.default_rng([seed, rounds.start])
        return random.choice([1, 0.5, 0], (len(rounds), 2), p=chances).mean(1)


def round_robin(referee, strengths, games, seed):
    scores, variances = np.zeros((2, len(strengths), len(strengths)))
    for number, (i, j) in enumerate(combinations(range(len(strengths)), 2)):
        sides = [Side(Entrant(str(strengths[k]), ""), None) for k in (i, j)]
        pairing = referee.pairing(sides, games, False, 1000 * seed + number)
        scores[i, j], scores[j, i] = pairing.score, 1 - pairing.score
        variances[i, j] = variances[j, i] = pairing.variance
    return scores, variances


def test_ratings_equal_a_logistic_regression(monkeypatch):
    monkeypatch.setattr(module, "PRIOR", 1e-6)
    scores, variances = round_robin(Coins(True), [-1.5, -0.2, 0, 0.3, 1, 2], 60, seed=0)
    rows, columns = (1 - np.eye(6)).nonzero()
    gaps = np.eye(6)[rows] - np.eye(6)[columns]
    peer = LogisticRegression(C=1e8, fit_intercept=False, tol=1e-10, max_iter=10_000)
    peer.fit([*gaps, *-gaps], [1] * 30 + [0] * 30, np.tile(scores[rows, columns], 2))
    expected = 1500 + ELO_PER_LOGIT * (peer.coef_[0] - peer.coef_.mean())
    assert [it.value for it in ratings(scores, variances)] == pytest.approx(expected, abs=0.05)


def test_a_score_of_76_percent_is_200_points_and_exact_scores_have_no_interval():
    better, worse = ratings(np.array([[0, 0.76], [0.24, 0]]), np.zeros((2, 2)))
    assert better.value - worse.value == pytest.approx(200, abs=2)
    assert better.low == better.value == better.high


def test_an_agent_that_loses_every_game_has_a_finite_rating_below_the_rest():
    scores = np.array([[0, 0.6, 1], [0.4, 0, 1], [0, 0, 0]])
    best, next_best, worst = (it.value for it in ratings(scores, np.zeros((3, 3))))
    assert 0 < worst < next_best - 600 < best - 600


@pytest.mark.parametrize(("has_draws", "games"), [(False, 50), (True, 50), (True, 400)])
def test_players_of_known_strength_fall_inside_their_intervals_95_percent_of_the_time(
    has_draws, games
):
    strengths, inside = np.array([-1.2, -0.5, 0, 0.2, 0.5, 1.0]), []
    for seed in range(150):
        found = ratings(*round_robin(Coins(has_draws), strengths, games, seed))
        truth = 1500 + ELO_PER_LOGIT * strengths
        inside += [it.low <= true <= it.high for it, true in zip(found, truth, strict=True)]
    assert 0.93 <= np.mean(inside) <= 0.97
