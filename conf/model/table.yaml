# A value for each move of each position met.
defaults:
  - override /learner@_global_.learner: q_learning

_target_: smallwits.models.Table
