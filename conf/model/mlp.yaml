# A plain dense network, for the learners that have an output for each move.
_target_: smallwits.models.MLP
hidden: [128, 128]
activation: relu
init: xavier
