# 18-18-9-9-1 with the one-hot encoding; the input width follows the encoding.
_target_: smallwits.models.MLP
hidden: [18, 9, 9]
activation: tanh
init: xavier
