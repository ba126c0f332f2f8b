# Three hidden layers of 50 units.
_target_: smallwits.models.MLP
hidden: [50, 50, 50]
activation: relu
init: xavier
