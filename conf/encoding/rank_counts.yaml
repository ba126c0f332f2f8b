# Cribbage: how many of the four kept cards have each of the 13 ranks.
_target_: smallwits.cribbage.learning.encodings.RankCounts
dealer: true  # A 14th value says who deals.
