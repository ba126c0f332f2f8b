# Cribbage: keeps the four cards with the best sum of hand, expected crib and predicted pegging.
_target_: smallwits.cribbage.learning.pegging.PeggingAgent
average_over_cut: true  # false: score the four cards without the cut card.
endgame_factor: 4  # Near the end of a game, the predicted pegging points are multiplied by this.
endgame_from: 112  # The score from which endgame_factor applies.
