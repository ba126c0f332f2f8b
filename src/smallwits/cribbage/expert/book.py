"""All that the expert knows before a game, about one kind of opponent, and its file."""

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
from smallwits.cribbage.rules.compiled import Record, array
from smallwits.cribbage.rules.engine import GOAL

ASSETS = Path(assets.__file__).parent
FORMAT_VERSION = 1
POINTS = 30
"""A hand, a crib or one player's pegging scores less than this, or is counted as the most."""
SCORES = GOAL + 1
NO_LEAD = 13
REGRET_STEP = 1 / 32
HEELS = 2 / 13
"""The dealer's mean points for the cut, which count with the pegging."""
OURS, THEIRS = range(2)


class Book(Record):
    """Every table that starts with a 2 is first indexed by whether we deal."""

    opponent_model: OpponentModel
    keep_rates = array(np.float32, 2, SETS[4])
    """How readily the opponent keeps each set of ranks."""
    throw_rates = array(np.float32, 2, SETS[2])
    """How readily it throws each pair."""
    regrets = array(np.uint8, NO_LEAD + 1, SETS[4], 4)
    """[their lead, our keep, place in the hand]: of our first card, in REGRET_STEPs."""
    mean_pegging = array(np.float32, 2, SETS[4], 2)
    """[we deal, our keep, OURS or THEIRS]"""
    usual_pegging = array(np.float64, 2, 2, POINTS)
    """[we deal, OURS or THEIRS]: the probability of each number of points, over all keeps."""
    their_hand = array(np.float64, 2, POINTS)
    crib = array(np.float64, 2, POINTS)
    values = array(VALUE32, 2, SCORES, SCORES)
    """[we deal, our score, theirs] before a deal. GOAL is the end."""
    pegging = array(np.float64, 2, SETS[4], 2, POINTS)
    """As `usual_pegging`, but by our keep."""
    before_crib = array(VALUE, 2, SCORES, SCORES)
    """As `values`, with only the crib left to count."""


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
            raise UserError("the expert's book is of another version; rebuild what=cribbage_books")
        for name, table in _stored_tables(book).items():
            table[:] = stored[name]
    return completed(book)


def save(book: Book, path: Path) -> None:
    arrays: dict[str, Any] = {"format_version": FORMAT_VERSION, **_stored_tables(book)}
    np.savez_compressed(path, **arrays)


def for_points(book: Book) -> Book:
    """A copy that values our lead as match points, and our score as the win probability.

    A search over it maximises our points less theirs, and gives our own points beside that.
    """
    copy = Book.copy_of(book)
    ours, theirs = np.ogrid[:SCORES, :SCORES]
    for values in (copy.values, copy.before_crib):
        values["match_points"], values["win_probability"] = ours - theirs, ours
    return copy


def completed(book: Book) -> Book:
    """Fills in the tables that follow from the stored ones."""
    book.pegging[:] = _tilted(book.usual_pegging[:, None], book.mean_pegging)
    # Summed as the file packs them: field by field, the last bits differ, and those break ties.
    as_pone, as_dealer = _stored_tables(book)["worths"]
    after = np.minimum(np.arange(SCORES)[:, None] + np.arange(POINTS), GOAL)
    means = as_dealer[:, after] @ book.crib[0], book.crib[1] @ as_pone[after]
    book.before_crib[:] = np.ascontiguousarray(means).view(VALUE)
    book.before_crib[:, GOAL, :] = book.values[0, GOAL, :]
    book.before_crib[:, :, GOAL] = book.values[0, :, GOAL]
    return book


def _stored_tables(book: Book) -> dict[str, NDArray[np.number]]:
    """Views of the book, by the file's names. The file packs a value as one complex number."""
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
    """The distributions nearest to the usual ones that have these means, by Newton's method."""
    points, tilt = np.arange(POINTS), np.zeros(means.shape)
    for _ in range(12):
        probabilities = usual * np.exp(tilt[..., None] * points)
        probabilities /= probabilities.sum(-1, keepdims=True)
        mean = probabilities @ points
        tilt += np.clip((means - mean) / (probabilities @ points**2 - mean**2), -0.5, 0.5)
    return probabilities
