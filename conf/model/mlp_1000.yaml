# One hidden layer of 1,000 units.
_target_: smallwits.models.MLP
hidden: [1000]
activation: relu
init: xavier
random_biases: true  # Random initial biases, as in scikit-learn. false: they start at 0.
