# Cribbage: values each card that could be laid, as the expert's search would.
_target_: smallwits.models.MLP
hidden: [128, 64]
activation: relu
init: he
