"""A book is the set of tables that the expert precomputes for one model of the opponent.

This module defines the tables, and reads and writes their file. build.py computes them.
"""

import io
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smallwits.core.errors import UserError
from smallwits.cribbage import assets
from smallwits.cribbage.expert.holdings import SETS
from smallwits.cribbage.expert.opponent_model import OPPONENT_MODELS, OpponentModel, OpponentName
from smallwits.cribbage.expert.values import VALUE, VALUE32
from smallwits.cribbage.rules.compiled import Struct, array
from smallwits.cribbage.rules.engine import GOAL

ASSETS = Path(assets.__file__).parent
FORMAT_VERSION = 1
POINTS = 30
"""The length of a distribution over points. Scores of 29 or more share the last entry."""
SCORES = GOAL + 1
NO_LEAD = 13
REGRET_STEP = 1 / 32
HEELS = 2 / 13
"""The dealer's mean points from a jack being cut. The tables include them in the pegging."""
OURS, THEIRS = range(2)


class Book(Struct):
    """The expert's precomputed tables. A first index of size 2 is 1 if we deal, and else 0."""

    opponent_model: OpponentModel
    keep_rates = array(np.float32, 2, SETS[4])
    """[we deal, four ranks]: how often the opponent keeps those ranks, divided by the number of
    four-card hands that have them.
    """
    throw_rates = array(np.float32, 2, SETS[2])
    """[we deal, two ranks]: like `keep_rates`, for the two cards that the opponent throws."""
    regrets = array(np.uint8, NO_LEAD + 1, SETS[4], 4)
    """[their first card's rank or NO_LEAD, our four ranks, index in our hand]: the points lost by
    playing that card first instead of the best one, in units of REGRET_STEP.
    """
    mean_pegging = array(np.float32, 2, SETS[4], 2)
    """[we deal, our four ranks, OURS or THEIRS]: the mean points pegged in a deal."""
    usual_pegging = array(np.float64, 2, 2, POINTS)
    """[we deal, OURS or THEIRS, points]: the distribution of points pegged, over all hands."""
    their_hand = array(np.float64, 2, POINTS)
    """[we deal, points]: the distribution of the points in the opponent's hand."""
    crib = array(np.float64, 2, POINTS)
    """[we deal, points]: the distribution of the points in the crib."""
    values = array(VALUE32, 2, SCORES, SCORES)
    """[we deal, our score, their score]: our expected match points and chance of winning, before a
    deal. A player whose score is GOAL has won.
    """
    pegging = array(np.float64, 2, SETS[4], 2, POINTS)
    """[we deal, our four ranks, OURS or THEIRS, points]: like `usual_pegging`, for one hand."""
    before_crib = array(VALUE, 2, SCORES, SCORES)
    """Like `values`, but at the end of a deal, when only the crib remains to be counted."""


def blank_book(opponent: OpponentName) -> Book:
    book = Book.zeros()
    book.opponent_model = OPPONENT_MODELS[opponent]()
    return book


def book_path(opponent: OpponentName, folder: Path = ASSETS) -> Path:
    return folder / f"cribbage_{opponent}.npz"


@cache
def shipped_book(opponent: OpponentName) -> Book:
    book = blank_book(opponent)
    with np.load(book_path(opponent)) as stored:
        if stored["format_version"] != FORMAT_VERSION:
            raise UserError(
                "the expert's book has a format that this version cannot read;"
                " regenerate it with the command: rebuild what=cribbage_books"
            )
        for name, table in _stored_tables(book).items():
            table[:] = stored[name]
    return completed(book)


def to_bytes(book: Book) -> bytes:
    """The contents of the book's .npz file."""
    arrays: dict[str, Any] = {"format_version": FORMAT_VERSION, **_stored_tables(book)}
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def for_points(book: Book) -> Book:
    """A copy of the book with which the expert maximises points instead of match points.

    In its values, `match_points` holds our points less theirs, and `win_probability` holds our own
    points. The same search then computes the expectation of both.
    """
    copy = Book.copy_of(book)
    ours, theirs = np.ogrid[:SCORES, :SCORES]
    for values in (copy.values, copy.before_crib):
        values["match_points"], values["win_probability"] = ours - theirs, ours
    return copy


def completed(book: Book) -> Book:
    """Computes `pegging` and `before_crib`, which are derived from the stored tables."""
    book.pegging[:] = _tilted(book.usual_pegging[:, None], book.mean_pegging)
    # Sum both fields at once, packed as complex numbers. Summing them separately rounds
    # differently, which would change how the expert breaks ties.
    as_pone, as_dealer = _stored_tables(book)["worths"]
    after = np.minimum(np.arange(SCORES)[:, None] + np.arange(POINTS), GOAL)
    means = as_dealer[:, after] @ book.crib[0], book.crib[1] @ as_pone[after]
    book.before_crib[:] = np.ascontiguousarray(means).view(VALUE)
    book.before_crib[:, GOAL, :] = book.values[0, GOAL, :]
    book.before_crib[:, :, GOAL] = book.values[0, :, GOAL]
    return book


def _stored_tables(book: Book) -> dict[str, NDArray[np.number]]:
    """Maps each array name in the file to a view of the book's table.

    The file stores a `Value` as one complex number: match points + i * win probability.
    """
    return {
        "keep_rates": book.keep_rates,
        "throw_rates": book.throw_rates,
        "regrets": book.regrets,
        "mean_pegging": book.mean_pegging,
        "usual_pegging": book.usual_pegging,
        "their_hand": book.their_hand,
        "crib": book.crib,
        "worths": book.values.view(np.complex64),
    }


def _tilted(usual: NDArray[np.float64], means: NDArray[np.float32]) -> NDArray[np.float64]:
    """Reweights each distribution by exp(tilt * points) so that it has the given mean.

    This is the closest such distribution in KL divergence. Newton's method finds the tilt.
    """
    points, tilt = np.arange(POINTS), np.zeros(means.shape)
    for _ in range(12):
        probabilities = usual * np.exp(tilt[..., None] * points)
        probabilities /= probabilities.sum(-1, keepdims=True)
        mean = probabilities @ points
        tilt += np.clip((means - mean) / (probabilities @ points**2 - mean**2), -0.5, 0.5)
    return probabilities
