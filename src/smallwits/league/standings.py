"""A finished league, as text for the terminal, CSV files and pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isnan, nan
from textwrap import fill

import numpy as np

from smallwits.evaluation.boards import WIDTH
from smallwits.evaluation.intervals import Estimate
from smallwits.league.ratings import MEAN_RATING, ratings
from smallwits.league.referee import Examination, Pairing
from smallwits.reporting.pages import AUDIT_PAGE, page
from smallwits.reporting.spreadsheet import Cell, csv_bytes

FILES = "crosstable.csv", "faults.csv", "index.html", "league.csv"
COLUMNS = "agent", "rating", "rating_low", "rating_high", "mistakes", "nash_conv", "faults"
NONE = "-"
GAPS = (
    "A dash is a figure that could not be established, as for an agent that draws random numbers;"
    " its page says why."
)
KIND = re.compile(r", in .* to move.*|holding [^;]*? \d+,?|\d")
"""What to remove from a fault's message to be left with its kind: the position, and numbers."""
WIDEST_MARGIN = 800
"""A wider interval means only that the games were too few or too one-sided to tell."""
LARGEST_CROSSTABLE = 60
"""The page leaves out the crosstable of more agents than this. The CSV file has it."""


@dataclass(frozen=True)
class Standing:
    number: int
    """The agent's place in the list of entrants."""
    name: str
    page: str
    examination: Examination
    faults: list[str]
    rank: int | None
    """None for an agent that could not play. Equal ratings share a rank."""
    rating: Estimate
    score: float
    """The mean over its opponents."""

    def kinds_of_fault(self) -> list[tuple[str, int]]:
        """The first fault of each kind, and how many there are of it, the commonest first."""
        kinds = defaultdict[str, list[str]](list)
        for fault in self.faults:
            kinds[KIND.sub("", fault)].append(fault)
        return sorted(((its[0], len(its)) for its in kinds.values()), key=lambda it: -it[1])

    def cells(self) -> dict[str, str]:
        """Its row of the table, for a person to read, by heading."""
        (rating, _, high), found = self.rating, self.examination
        margin = f" ± {high - rating:.0f}" if high - rating >= 0.5 else ""
        if high - rating > WIDEST_MARGIN:
            margin = f" ± over {WIDEST_MARGIN}"
        return {
            "": str(self.rank or NONE),
            "agent": self.name,
            "rating": _shown(rating, ".0f") + margin,
            "score": _shown(self.score, ".1%"),
            "mistakes": _shown(found.mistakes, ",.0f"),
            "NashConv": _shown(found.nash_conv, ".3g"),
            "faults": f"{len(self.faults):,}",
            "verdict": (found.verdict or NONE) if self.rank else "could not play",
        }


class Standings:
    def __init__(
        self,
        game: str,
        rules: str,
        names: list[str],
        examinations: list[Examination],
        pairings: Mapping[tuple[int, int], Pairing],
    ) -> None:
        self.game, self.rules, self.pairings = game, rules, pairings
        self.scores, variances = np.full((2, len(names), len(names)), nan)
        faults = [{"": it.withdrawal} if it.withdrawal else dict(it.faults) for it in examinations]
        for (one, other), pairing in pairings.items():
            self.scores[one, other], self.scores[other, one] = pairing.score, 1 - pairing.score
            variances[one, other] = variances[other, one] = pairing.variance
            for number, own in zip((one, other), pairing.faults, strict=True):
                faults[number].update({k: v for k, v in own.items() if k not in faults[number]})
        playing = [number for number, found in enumerate(examinations) if not found.withdrawal]
        among = np.ix_(playing, playing)
        rated = dict(zip(playing, ratings(self.scores[among], variances[among]), strict=True))
        levels = sorted((round(rating.value, 3) for rating in rated.values()), reverse=True)
        rows = (
            Standing(
                number=number,
                name=_printable(name),
                page=f"agents/{folder}/{AUDIT_PAGE}",
                examination=examinations[number],
                faults=[*map(_printable, faults[number].values())],
                rank=1 + levels.index(round(rated[number].value, 3)) if number in rated else None,
                rating=rated.get(number, Estimate(nan, nan, nan)),
                score=float(np.nanmean(self.scores[number])) if number in rated else nan,
            )
            for number, (name, folder) in enumerate(zip(names, _folders(names), strict=True))
        )
        self.rows = sorted(rows, key=lambda row: row.rank or len(names) + 1)
        self.rated = self.rows[: len(playing)]
        cells = [row.cells() for row in self.rated]
        self.headings = [
            heading for heading in cells[0] if any(it[heading] != NONE for it in cells)
        ]
        has_gaps = any(it[heading] == NONE for it in cells for heading in self.headings)
        self.gaps = GAPS if has_gaps else ""

    def method(self) -> str:
        lengths = [pairing.games for pairing in self.pairings.values() if pairing.games]
        text = f"Ratings are on the Elo scale, with a mean of {MEAN_RATING}. {self.rules}"
        if not lengths:
            return f"{text} Every pairing was worked out exactly, so the ratings have no error."
        games = " to ".join(f"{count:,}" for count in sorted({min(lengths), max(lengths)}))
        exact = len(self.pairings) - len(lengths)
        text += f" Pairings worked out exactly: {exact:,}." if exact else ""
        return (
            f"{text} Pairings played: {len(lengths):,}, each of {games} games. ± is a 95% interval."
        )

    def __str__(self) -> str:
        table = [
            self.headings,
            *([*map(row.cells().__getitem__, self.headings)] for row in self.rows),
        ]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        faults = [f"  {row.name}: {row.faults[0]}" for row in self.rows if row.faults]
        parts = ["\n".join(lines), fill(f"{self.method()} {self.gaps}", WIDTH)]
        return "\n\n".join([*parts, "\n".join(["First faults", *faults])] if faults else parts)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Each file's name and contents."""
        for row in self.rows:
            yield row.page, page("agent", name=row.name, game=self.game, row=row, league=self)
        order = [row.number for row in self.rated]
        names, scores = [row.name for row in self.rated], self.scores[np.ix_(order, order)].tolist()
        crosstable: list[list[Cell]] = [
            [name, *row] for name, row in zip(names, scores, strict=True)
        ]
        faults = ([row.name, fault] for row in self.rows for fault in row.faults)
        figures: Iterator[list[Cell]] = (
            [it.name, *it.rating, it.examination.mistakes, it.examination.nash_conv, len(it.faults)]
            for it in self.rows
        )
        contents = (
            csv_bytes([["agent", *names], *crosstable]),
            csv_bytes([["agent", "fault"], *faults]),
            page(
                "league", league=self, scores=scores if len(names) <= LARGEST_CROSSTABLE else None
            ),
            csv_bytes([COLUMNS, *figures]),
        )
        yield from zip(FILES, contents, strict=True)


def _shown(value: float, spec: str) -> str:
    return NONE if isnan(value) else format(value, spec)


def _printable(text: str) -> str:
    """A file's name or an agent's error may hold control characters, which a terminal obeys."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _folders(names: list[str]) -> Iterator[str]:
    """A distinct and safe folder name for each agent, even where letter case is ignored."""
    used = set()
    for number, name in enumerate(names, 1):
        folder = re.sub(r"[^\w@-]+", "_", name)[-50:]
        folder = f"{folder}.{number}" if folder.casefold() in used else folder
        used.add(folder.casefold())
        yield folder
