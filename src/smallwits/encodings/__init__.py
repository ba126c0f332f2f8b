"""Position -> features."""

from smallwits.encodings.boards import Encoding, Lines, OneHot, Signed
from smallwits.encodings.cards import CardFeatures, RankCounts
from smallwits.encodings.columns import Columns

__all__ = ["CardFeatures", "Columns", "Encoding", "Lines", "OneHot", "RankCounts", "Signed"]
