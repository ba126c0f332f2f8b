# Three hidden layers of 50 units.
defaults:
  - override /learner@_global_.learner: supervised

_target_: smallwits.models.MLP
hidden: [50, 50, 50]
activation: relu
init: xavier
