# No hidden layer: with learner=supervised, a logistic regression per move.
_target_: smallwits.models.MLP
hidden: []
activation: relu
init: xavier
