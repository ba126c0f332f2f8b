# A small dense network for a position's value: layers of 18-18-9-9-1 in one-hot tic-tac-toe.
_target_: smallwits.models.MLP
hidden: [18, 9, 9]
activation: tanh
init: xavier
