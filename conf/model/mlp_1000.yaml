# One hidden layer of 1,000 units.
_target_: smallwits.models.MLP
hidden: [1000]
activation: relu
init: xavier
random_biases: true  # As scikit-learn starts them; false starts them at 0.
