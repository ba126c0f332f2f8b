defaults:
  - override /player@_global_.player: pegging
  - override /data@_global_.data: pegging_deals
  - override /evaluator@_global_.evaluator: greedy_match
  - override /encoding@_global_.encoding: rank_counts
  - override /learner@_global_.learner: supervised
  - override /model@_global_.model: regressor

_target_: smallwits.cribbage.Cribbage
