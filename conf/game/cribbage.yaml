defaults:
  - override /preset/game@_global_: cribbage
  - override /evaluator@_global_.evaluator: greedy_match
  - override /learner@_global_.learner: supervised
  - override /model@_global_.model: regressor

_target_: smallwits.cribbage.Cribbage
