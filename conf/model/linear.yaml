# No hidden layer: with learner=supervised, a logistic regression per move.
defaults:
  - override /learner@_global_.learner: supervised

_target_: smallwits.models.MLP
hidden: []
activation: relu
init: xavier
