# Cribbage: a long match against Greedy at the end, and short ones for the curve.
_target_: smallwits.cribbage.learning.greedy_match.GreedyMatch
games: 200000
probe_games: 10000
