"""Cribbage: an exact, compiled engine. The names here are public: see docs/cribbage.md."""

from smallwits.cribbage.matches import Match, match
from smallwits.cribbage.policy import Cribbage, Policy, View
from smallwits.cribbage.scoring import score_hand, score_play
from smallwits.cribbage.throws import Throw, rank_throws

__all__ = [
    "Cribbage",
    "Match",
    "Policy",
    "Throw",
    "View",
    "match",
    "rank_throws",
    "score_hand",
    "score_play",
]
