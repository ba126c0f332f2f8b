# Cribbage: keeps the four cards with the best sum of hand, expected crib and predicted pegging.
_target_: smallwits.cribbage.learning.pegging.PeggingAgent
average_over_cut: true  # false: score the four cards alone.
endgame_factor: 4  # Near the end of a game, the pegging is multiplied by this.
endgame_from: 112  # The score from which that applies.
