# Cribbage: keep = hand, + or - a crib table, + the predicted pegging.
_target_: smallwits.cribbage.learning.pegging.PeggingAgent
average_over_cut: true  # false: score the four cards alone.
endgame_factor: 4  # The pegging counts so many times,
endgame_from: 112  # from this score on.
