"""All that the expert knows before a game, about one kind of opponent.

A worth is two figures that are always averaged together, so it is held as a complex number: the
real part, which the expert maximises, is match points, and the imaginary part the chance to win.
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from smallwits.core.errors import UserError
from smallwits.cribbage import assets
from smallwits.cribbage.expert import opponent_model as habits
from smallwits.cribbage.expert.holdings import SETS
from smallwits.cribbage.rules.engine import GOAL

ASSETS = Path(assets.__file__).parent
FORMAT_VERSION = 1
POINTS = 30
"""A hand, a crib or one player's pegging is worth less than this, or is counted as the most."""
SCORES = GOAL + 1
NO_LEAD = 13
REGRET_STEP = 1 / 32
HEELS = 2 / 13
"""The dealer's mean points for the cut, which count with the pegging."""

STORED = [
    ("keep_rates", "f4", (2, SETS[4])),  # How readily the opponent keeps each set of ranks,
    ("throw_rates", "f4", (2, SETS[2])),  # and throws each pair.
    ("regrets", "u1", (NO_LEAD + 1, SETS[4], 4)),  # [their lead, our keep]: each card's, in steps.
    ("mean_pegging", "f4", (2, SETS[4], 2)),  # By our keep: our points, and theirs.
    ("usual_pegging", "f8", (2, 2, POINTS)),  # Over all keeps, the chance of each number of points.
    ("their_hand", "f8", (2, POINTS)),
    ("crib", "f8", (2, POINTS)),
    ("worths", "c8", (2, SCORES, SCORES)),  # [our score, theirs] before a deal. GOAL is the end.
]
BOOK = np.dtype(
    [
        *STORED,
        ("habits", habits.HABITS),
        ("pegging", "f8", (2, SETS[4], 2, POINTS)),  # As usual_pegging, but by our keep.
        ("before_crib", "c16", (2, SCORES, SCORES)),  # As worths, with only the crib to count.
    ],
    align=True,
)
Book: TypeAlias = Any
"""One BOOK record. Every table that starts with a 2 is first indexed by whether we deal."""

OpponentModel: TypeAlias = Literal["greedy", "sound"]
HABITS_OF = {"sound": habits.sound, "greedy": habits.greedy}


def new_book(opponent: str) -> Book:
    book = np.zeros(1, BOOK).view(np.recarray)[0]
    book["habits"] = HABITS_OF[opponent]()
    return book


def book_path(opponent: str, folder: Path = ASSETS) -> Path:
    return folder / f"cribbage_{opponent}.npz"


@cache
def shipped_book(opponent: str) -> Book:
    book = new_book(opponent)
    with np.load(book_path(opponent)) as stored:
        if stored["format_version"] != FORMAT_VERSION:
            raise UserError("the expert's book is of another version; rebuild what=cribbage_books")
        for name, *_ in STORED:
            book[name] = stored[name]
    return completed(book)


def save(book: Book, path: Path) -> None:
    tables = {name: book[name] for name, *_ in STORED}
    np.savez_compressed(path, format_version=FORMAT_VERSION, **tables)


def for_points(book: Book) -> Book:
    """A copy whose worths are our points less theirs, and our points alone."""
    copy = np.array([book], BOOK).view(np.recarray)[0]
    ours, theirs = np.ogrid[:SCORES, :SCORES]
    copy.worths[:] = copy.before_crib[:] = ours - theirs + 1j * ours
    return copy


def completed(book: Book) -> Book:
    """Fills in the tables that follow from the stored ones."""
    book.pegging[:] = _tilted(book.usual_pegging[:, None], book.mean_pegging)
    after = np.minimum(np.arange(SCORES)[:, None] + np.arange(POINTS), GOAL)
    book.before_crib[0] = book.worths[1][:, after] @ book.crib[0]
    book.before_crib[1] = book.crib[1] @ book.worths[0][after]
    book.before_crib[:, GOAL], book.before_crib[..., GOAL] = (
        book.worths[0, GOAL],
        book.worths[0, :, GOAL],
    )
    return book


def _tilted(usual: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The distributions nearest to the usual ones that have these means, by Newton's method."""
    points, tilt = np.arange(POINTS), np.zeros(means.shape)
    for _ in range(12):
        chances = usual * np.exp(tilt[..., None] * points)
        chances /= chances.sum(-1, keepdims=True)
        mean = chances @ points
        tilt += np.clip((means - mean) / (chances @ points**2 - mean**2), -0.5, 0.5)
    return chances
