"""Bradley-Terry ratings on the Elo scale, from the scores of a round robin."""

from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, ndtri

from smallwits.evaluation.intervals import Estimate

MEAN_RATING = 1500
ELO_PER_LOGIT = 400 / log(10)
PRIOR = 0.01
"""Each agent also gets a draw with an average one, which counts this much beside a pairing.

Without it, an agent that lost every game would have no finite rating.
"""


def ratings(scores: NDArray[np.float64], variances: NDArray[np.float64]) -> list[Estimate]:
    """Each agent's rating, with a 95% interval. Every pairing counts equally.

    `scores[i, j]` is the mean score of agent i against j, and `variances[i, j]` its variance.
    The diagonals are ignored.
    """
    count = len(scores)
    others = 1 - np.eye(count)
    scores, variances = (np.where(others, it, 0) for it in (scores, variances))

    def loss(strengths: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        gaps = strengths[:, None] - strengths
        prior = PRIOR * (log_expit(strengths) + log_expit(-strengths)).sum() / 2
        gradient = (others * expit(gaps) - scores).sum(1) + PRIOR * (expit(strengths) - 0.5)
        return -(scores * log_expit(gaps)).sum() - prior, gradient

    def hessian(strengths: NDArray[np.float64]) -> NDArray[np.float64]:
        gaps = strengths[:, None] - strengths
        prior = PRIOR * expit(strengths) * expit(-strengths)
        return _laplacian(others * expit(gaps) * expit(-gaps)) + np.diag(prior)

    fit = minimize(loss, np.zeros(count), jac=True, hess=hessian, method="trust-exact", tol=1e-9)
    # The delta method: noise in the scores moves the gradient, and so the fit.
    response = (np.eye(count) - 1 / count) @ np.linalg.inv(hessian(fit.x))
    spread = np.einsum("ij,ij->i", response @ _laplacian(variances), response).clip(0) ** 0.5
    centres = MEAN_RATING + ELO_PER_LOGIT * (fit.x - fit.x.mean())
    margins = ELO_PER_LOGIT * ndtri(0.975) * spread
    return [
        Estimate(r, r - m, r + m) for r, m in zip(centres.tolist(), margins.tolist(), strict=True)
    ]


def _laplacian(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.diag(weights.sum(1)) - weights
