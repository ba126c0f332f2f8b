"""Cribbage, on a compiled engine. The names exported here are public: see docs/cribbage.md."""

from smallwits.cribbage.matches import Match, match
from smallwits.cribbage.policies.policy import Cribbage, Policy, View
from smallwits.cribbage.policies.throws import Throw, rank_throws
from smallwits.cribbage.rules.scoring import score_hand, score_play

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
