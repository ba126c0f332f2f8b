# Cribbage: predicts the value that agent=expert's search gives each playable card.
_target_: smallwits.models.MLP
hidden: [128, 64]
activation: relu
init: he
